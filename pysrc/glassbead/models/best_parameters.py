"""The best parameters that a search found, as a model that can be saved and exported."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

from glassbead.models.base import Model
from glassbead.serialization.archive import Archive


@dataclass(eq=False)
class BestParameters(Model):
    """`best` maps parameter names to values. `cost` is the function's value there: a maximum if `maximise`."""

    kind: ClassVar[str] = "settings"

    best: dict[str, Any]
    cost: float
    evaluations: int
    maximise: bool = False

    def to_archive(self) -> Archive:
        header = {
            "best": self.best,
            "cost": self.cost,
            "evaluations": self.evaluations,
            "maximise": self.maximise,
        }
        return Archive(self.kind, header)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header = archive.header
        if not isinstance(header["best"], dict):
            raise TypeError(f"best must map parameter names to values; got {type(header['best']).__name__}")
        return cls(
            header["best"], float(header["cost"]), int(header["evaluations"]), bool(header["maximise"])
        )
