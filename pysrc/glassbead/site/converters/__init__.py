"""One module for each encoder, with `convert_weights(sources: Mapping[str, Path]) -> dict[str, bytes]`.

It gets the paths of the encoder's `source_files` by name, and returns its `files`. The result is cached by
the module's source text, so a converter imports nothing else from glassbead.
"""
