"""The preset bots: the default, the published ones, and a weak baseline."""

from glassbead.engines.tetris.bot import Bot
from glassbead.engines.tetris.features import PUBLISHED_FEATURES


def _name_weights(*weights: float) -> dict[str, float]:
    """Assign `weights` to the first features of PUBLISHED_FEATURES."""
    return {name: float(weight) for name, weight in zip(PUBLISHED_FEATURES, weights, strict=False)}


# docs/labs/tetris.md has the `tetris tune` command that reproduces the glassbead bot from random weights.
PRESETS = {
    "glassbead": Bot(
        _name_weights(-12.1, 4.07, -11.53, -19.04, -8.31, -11.49, -4.05, -25.25, 4.16), lookahead_width=6
    ),
    # Scherrer, Ghavamzadeh, Gabillon, Lesner and Geist (JMLR 2015), trained at heights 20 and 10.
    "dt20": Bot(_name_weights(-2.68, 1.38, -2.41, -6.32, 2.03, -2.71, -0.43, -9.48, 0.89)),
    "dt10": Bot(_name_weights(-2.18, 2.42, -2.17, -3.31, 0.95, -2.22, -0.81, -9.65, 1.27)),
    # Thiery and Scherrer (2009), trained with the cross-entropy method.
    "bcts": Bot(_name_weights(-12.63, 6.60, -9.22, -19.77, -13.08, -10.49, -1.61, -24.04)),
    # Pierre Dellacherie (2003), tuned manually.
    "dellacherie": Bot(_name_weights(-1, 1, -1, -1, -4, -1)),
    "simple": Bot({"lines": 8.0, "summed_height": -3.0, "bends": -1.0}),
}
