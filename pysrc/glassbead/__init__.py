"""glassbead: watch a model learn, then take it away as code.

The functions are imported on first use, so that the command and the page start quickly.
"""

from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError

if TYPE_CHECKING:
    from glassbead.api.functions import load, minimise, read_table
    from glassbead.api.lab_functions import (
        agent,
        chance,
        classify,
        fit,
        forecast,
        images,
        lander,
        maze,
        optimise,
        tetris,
        write,
    )
    from glassbead.api.result import Result
    from glassbead.api.study import Study
    from glassbead.api.suggestions import suggest
    from glassbead.estimators import Classifier as Classifier
    from glassbead.estimators import Regressor as Regressor

__version__ = "0.1.0"
__all__ = [
    "InputError",
    "Result",
    "Study",
    "agent",
    "chance",
    "classify",
    "fit",
    "forecast",
    "images",
    "lander",
    "load",
    "maze",
    "minimise",
    "optimise",
    "read_table",
    "suggest",
    "tetris",
    "write",
]

# Every other public name is in glassbead.api.lab_functions. The estimators need scikit-learn, which is optional,
# so they are not in __all__.
_MODULES_BY_NAME = {
    "Classifier": "glassbead.estimators",
    "Regressor": "glassbead.estimators",
    "Result": "glassbead.api.result",
    "Study": "glassbead.api.study",
    "suggest": "glassbead.api.suggestions",
    "load": "glassbead.api.functions",
    "minimise": "glassbead.api.functions",
    "read_table": "glassbead.api.functions",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        from importlib import import_module

        if name not in __all__ and name not in _MODULES_BY_NAME:
            raise AttributeError(f"module 'glassbead' has no attribute {name!r}")
        return getattr(import_module(_MODULES_BY_NAME.get(name, "glassbead.api.lab_functions")), name)


def __dir__() -> list[str]:
    return list(__all__)
