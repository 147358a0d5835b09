"""An input file, from disk or from the browser."""

from dataclasses import dataclass


@dataclass(frozen=True, eq=False, repr=False)
class File:
    """A file's name and content. It is hashed by identity, so it is a cheap cache key."""

    name: str
    data: bytes
    directory: str = ""  # the parent directory, or "" if the file is not on disk
