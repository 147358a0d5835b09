"""Source files that `glassbead.export.renderer` fills in. They are read as text, and never imported."""
