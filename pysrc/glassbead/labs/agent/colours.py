"""Maps the CSS colours of a game's shapes to the palette, which is legible in both themes."""

import colorsys
import re
from functools import lru_cache

from glassbead.views.marks import NEUTRALS, PALETTE

#: Matched at the end of a name, so that "darkslategray" is grey and "limegreen" is green.
NAMED_COLOURS = {
    "black": "#000",
    "white": "#fff",
    "gray": "#888",
    "grey": "#888",
    "silver": "#bbb",
    "navy": "#00f",
    "lime": "#0f0",
    "olive": "#0f0",
    "cyan": "#0ff",
    "aqua": "#0ff",
    "turquoise": "#0ff",
    "gold": "#fd0",
    "brown": "#a52",
    "coral": "#f75",
    "tomato": "#f33",
    "crimson": "#f03",
    "maroon": "#f00",
    "violet": "#80f",
    "indigo": "#80f",
    "magenta": "#f0c",
    "fuchsia": "#f0c",
}
PALETTE_HUES = {name: colorsys.rgb_to_hsv(*channels)[0] for name, channels in PALETTE.items()}
MIN_CHROMA = 0.15
#: By the least difference in lightness from the background.
NEUTRALS_BY_CONTRAST = {0.55: "ink", 0.3: "muted", 0.04: "faint", 0.0: "wash"}
DEFAULT_COLOUR = "blue"


@lru_cache(maxsize=256)
def map_colour(text: str, background: str | None = None) -> str:
    """Return the palette's colour of the nearest hue; for a grey, the neutral with the same contrast."""
    text = text.strip().lower()
    if text in NEUTRALS:
        return text
    if (channels := _parse_colour(text)) is None:
        return next((name for name in PALETTE if text.endswith(name)), DEFAULT_COLOUR)
    if max(channels) - min(channels) >= MIN_CHROMA:
        hue = colorsys.rgb_to_hsv(*channels)[0]
        return min(PALETTE, key=lambda name: abs((PALETTE_HUES[name] - hue + 0.5) % 1 - 0.5))
    lightness = sum(channels) / 3
    if background is None:  # White is meant for a dark page, and black for a light one.
        contrast = max(lightness, 1 - lightness)
    else:
        contrast = abs(lightness - sum(_parse_colour(background.lower()) or (0.5,) * 3) / 3)
    return next(name for minimum, name in NEUTRALS_BY_CONTRAST.items() if contrast >= minimum)


def _parse_colour(text: str) -> tuple[float, float, float] | None:
    """Return red, green and blue, from 0 to 1."""
    text = next((value for name, value in NAMED_COLOURS.items() if text.endswith(name)), text)
    if re.fullmatch(r"#([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})", text):
        digits = text[1:] if len(text) > 5 else "".join(digit * 2 for digit in text[1:])
        red, green, blue = bytes.fromhex(digits[:6])
        return red / 255, green / 255, blue / 255
    numbers = [float(number) for number in re.findall(r"\d{1,9}(?:\.\d+)?", text)[:3]]
    if len(numbers) < 3:
        return None
    if text.startswith("hsl"):
        return colorsys.hls_to_rgb(numbers[0] / 360, numbers[2] / 100, numbers[1] / 100)
    return numbers[0] / 255, numbers[1] / 255, numbers[2] / 255
