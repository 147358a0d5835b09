"""The headless unit of computation that the page, the command and the Python calls all drive."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from glassbead.tasks.settings import Settings

if TYPE_CHECKING:
    from glassbead.inputs.file import File
    from glassbead.models.base import Model
    from glassbead.serialization.archive import Archive

ROWS_PER_CHUNK = 10_000


@dataclass(eq=False, repr=False)
class TaskInputs:
    """The data that a task starts from, by input name.

    Attributes:
        files: The user's files. A restart passes the same File objects, so they can key a cache.
        objects: What a Python caller passed instead of a file, such as a function or a Table.
    """

    files: Mapping[str, Sequence[File]] = field(default_factory=dict)
    objects: Mapping[str, Any] = field(default_factory=dict)

    def get_file(self, input_name: str = "file") -> File | None:
        """Return the first file of an input, or None if it has no file."""
        return next(iter(self.files.get(input_name, ())), None)


@dataclass(eq=False, repr=False)
class DataTable:
    """Tabular output, as `--numbers` writes it. Each column is a list, a range or a numpy array."""

    header: Sequence[str]
    columns: Sequence[Any]

    @classmethod
    def from_rows(cls, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> Self:
        return cls(header, list(zip(*rows, strict=True)) or [() for _ in header])

    def iterate_rows(self) -> Iterator[Sequence[Any]]:
        """Yield each row. Arrays are converted to built-in values one chunk at a time."""
        row_count = len(self.columns[0]) if self.columns else 0
        for start in range(0, row_count, ROWS_PER_CHUNK):
            chunks = [column[start : start + ROWS_PER_CHUNK] for column in self.columns]
            yield from zip(
                *(chunk.tolist() if hasattr(chunk, "tolist") else chunk for chunk in chunks), strict=True
            )


class Task[S: Settings](ABC):
    """One job, advanced by `step` until `done`. Its result does not depend on who drives it.

    `state` holds everything that `step` mutates, the random generator included. Step back restores a
    deep copy of it and replays the later steps, so large constants belong in other attributes.
    The constructor and every method raise InputError for bad input.
    """

    state: Any = None
    #: False if steps cannot be replayed, as with a user's function. Step back then copies every step.
    deterministic: bool = True
    #: Whether it implements `create_jobs` and `apply_job_results`.
    supports_jobs: bool = False

    def __init__(self, settings: S, inputs: TaskInputs) -> None:
        self.settings = settings
        self.inputs = inputs

    @property
    @abstractmethod
    def done(self) -> bool:
        """Whether no step is left."""

    @abstractmethod
    def step(self) -> None:
        """Do one unit of work. Pause waits for it, so it should take under 50 ms in the page."""

    @abstractmethod
    def get_result(self) -> dict[str, Any]:
        """Return the best result so far, as `--json` prints it. It may hold numpy values and NaN."""

    def create_jobs(self, worker_count: int) -> Sequence[Callable[[], Any]]:
        """Return the next steps' work as independent, picklable jobs of under a second; or none, to step here.

        This must not mutate `state`, and each job runs on a copy of what it references.
        """
        return ()

    def apply_job_results(self, results: Sequence[Any]) -> None:
        """Advance by the results of `create_jobs`. The final result must equal that of calling `step`."""
        raise NotImplementedError

    def get_progress(self) -> float | None:
        """Return the completed fraction of the work, or None if the total is unknown."""
        return None

    def get_status(self) -> str:
        """Return a short label for the command's progress bar."""
        return ""

    def stop(self) -> None:
        """Finalise the best result so far, after Stop or Ctrl-C. Stepping may resume afterwards."""

    def has_model(self) -> bool:
        """Return whether `get_model` would return a model. Every frame calls this, so it must be cheap."""
        return False

    def get_model(self) -> Model | None:
        """Return the best model so far. It can be pickled, and holds no reference to the task."""
        return None

    def get_data_table(self) -> DataTable | None:
        """Return the numbers behind the result. Every Python call stores them, so this must be cheap."""
        return None

    def create_checkpoint(self) -> Archive | None:
        """Return the progress that is too slow to recompute; with None, the page replays the steps.

        Users store checkpoints, so every later release must be able to load them.
        """
        return None

    def load_checkpoint(self, checkpoint: Archive) -> None:
        """Restore the progress in `checkpoint`. This is called directly after the constructor."""
        from glassbead.serialization.checkpoint import CheckpointMismatchError

        raise CheckpointMismatchError(
            f"This task cannot resume from a checkpoint of kind {checkpoint.kind!r}."
        )

    def close(self) -> None:
        """Release processes and connections."""
