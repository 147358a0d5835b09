"""The graphical primitives of a figure. Positions are in the figure's data coordinates.

Most marks take arrays and become one draw command, which is far faster than one mark per item.
Scalars broadcast. A mark with a `label` appears in the legend.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# One palette serves charts and games. These colours are legible in the light and dark themes.
PALETTE = {
    "blue": (59, 125, 216),
    "orange": (224, 123, 42),
    "green": (42, 157, 107),
    "purple": (146, 102, 212),
    "red": (220, 80, 84),
    "teal": (32, 160, 178),
    "yellow": (208, 164, 28),
    "pink": (214, 98, 164),
}
# A colour is a key of the palette, or one of these theme colours, listed from highest to lowest contrast.
NEUTRALS = ("ink", "muted", "faint", "wash", "paper")
SHAPES = ("circle", "triangle", "square", "diamond", "cross", "plus")
Extent = tuple[float, float, float, float]  # left, bottom, right, top


def get_series_colour(index: int) -> str:
    """Return the colour of the series at `index`."""
    return list(PALETTE)[index % len(PALETTE)]


def get_series_marker(index: int) -> str:
    """Return the marker of the series at `index`, so that colour is never the only signal."""
    return SHAPES[index % len(SHAPES)]


@dataclass(eq=False, repr=False)
class Mark:
    _: KW_ONLY
    colour: str = "blue"
    alpha: float = 1.0
    label: str = ""


@dataclass(eq=False, repr=False)
class Line(Mark):
    """A polyline, broken at NaN. `width` is in pixels. `z` is for a Chart3D."""

    x: ArrayLike
    y: ArrayLike
    z: ArrayLike | None = None
    width: float = 2.0
    dash: bool = False


@dataclass(eq=False, repr=False)
class Points(Mark):
    """Markers about `size` pixels across: one of SHAPES, or "bead". Large sets are subsampled."""

    x: ArrayLike
    y: ArrayLike
    z: ArrayLike | None = None
    size: float = 8.0
    shape: str = "circle"
    hollow: bool = False


@dataclass(eq=False, repr=False)
class Segments(Mark):
    """Line segments, with arrowheads if `arrow` is true."""

    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    width: float = 1.5
    dash: bool = False
    arrow: bool = False


@dataclass(eq=False, repr=False)
class Rectangles(Mark):
    """Filled rectangles between opposite corners: bars, cells, walls. `outline` is a colour."""

    x0: ArrayLike
    y0: ArrayLike
    x1: ArrayLike
    y1: ArrayLike
    outline: str = ""
    hollow: bool = False


@dataclass(eq=False, repr=False)
class Polygon(Mark):
    """A filled outline. Two-dimensional arrays give one polygon a row."""

    x: ArrayLike
    y: ArrayLike
    outline: str = ""


@dataclass(eq=False, repr=False)
class Circles(Mark):
    """Filled circles whose radius is in units of the x axis."""

    x: ArrayLike
    y: ArrayLike
    radius: ArrayLike
    outline: str = ""


@dataclass(eq=False, repr=False)
class Label(Mark):
    """Text, `size` pixels high; or, given `height` in y units, scaled with the figure."""

    x: float
    y: float
    text: str
    size: float = 12.0
    height: float = 0.0
    anchor: Literal["left", "center", "right"] = "center"
    bold: bool = False
    _: KW_ONLY
    colour: str = "ink"


@dataclass(eq=False, repr=False)
class Heatmap(Mark):
    """A scalar field, transparent at its minimum and `colour` at its maximum. Row 0 is at the bottom.

    With `negative_colour`, it is transparent at zero instead. The first and last samples lie on
    the extent's edges if `smooth`; otherwise each sample is a cell.
    """

    values: ArrayLike
    extent: Extent
    negative_colour: str = ""
    limits: tuple[float, float] | None = None
    smooth: bool = True


@dataclass(eq=False, repr=False)
class DecisionRegions(Mark):
    """Probabilities shaped (rows, columns, classes): the top class's colour, more opaque with its margin."""

    probabilities: ArrayLike
    extent: Extent


@dataclass(eq=False, repr=False)
class Thumbnail(Mark):
    """A small JPEG or PNG file."""

    data: bytes
    extent: Extent


@dataclass(eq=False, repr=False)
class Contours(Mark):
    """Lines of equal value, in a field laid out as for a smooth Heatmap. `levels` is a count or the values."""

    values: ArrayLike
    extent: Extent
    levels: int | Sequence[float] = 10
    width: float = 1.0


@dataclass(eq=False, repr=False)
class Surface(Mark):
    """Heights over a grid, for a Chart3D; NaN leaves a hole. A grid of 24 by 24 is sufficient."""

    z: ArrayLike
    extent: Extent
