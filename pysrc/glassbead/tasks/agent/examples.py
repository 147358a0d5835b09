"""The example games, whose source is in templates/."""

from pathlib import Path

EXAMPLE_NAMES = ("paddle", "flap", "puck")
EXAMPLE_LANGUAGES = {"py": "Python", "js": "JavaScript"}
#: The default is in Python, so that it needs neither Node nor the page's sandbox.
DEFAULT_EXAMPLE = "paddle.py"
EXAMPLE_SOURCES = {
    f"{name}.{extension}": (Path(__file__).parent / f"templates/{name}.{extension}").read_text(
        encoding="utf-8"
    )
    for name in EXAMPLE_NAMES
    for extension in EXAMPLE_LANGUAGES
}
