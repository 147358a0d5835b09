"""Example data, which the build takes from public packages (see docs/credits.md)."""

from functools import cache
from pathlib import Path

from glassbead.inputs.file import File

SITE_DIRECTORY = Path(__file__).parent.parent / "_site"


@cache
def load_example(file_name: str) -> File:
    """Return penguins.csv, speeches.txt, sonnets.txt or names.txt.

    In the page, the file exists only if the lab declares it in `glassbead.host.dependencies`.
    """
    path = SITE_DIRECTORY / "data" / file_name
    if not path.exists():
        raise FileNotFoundError(
            f"The example {file_name} has not been built. Run `make site` in the checkout."
        )
    return File(file_name, path.read_bytes())
