"""The return value of a lab's Python call."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from glassbead.errors import InputError

if TYPE_CHECKING:
    from glassbead.models.base import Model
    from glassbead.serialization.output_files import FilePath
    from glassbead.tasks.base import DataTable
    from glassbead.views import View


class Result:
    """Has the keys of `--json` as attributes, and delegates `predict`, `save`, `export`… to the model.

    Printing it gives the command's report, and a notebook also shows its charts. They are built on first
    use, or when it is pickled; until then, it keeps the task that they come from.

    Attributes:
        finished: False if Ctrl-C or a dead worker stopped the task early.
    """

    def __init__(
        self,
        fields: dict[str, Any],
        model: Model | None,
        data_table: DataTable | None,
        report: Sequence[View],
        build_charts: Callable[[], Sequence[View]],
        finished: bool,
        protected_paths: Mapping[str, FilePath | int],
    ) -> None:
        self._fields = fields
        self._model = model
        self._data_table = data_table
        self._report = report
        self._charts: Sequence[View] | Callable[[], Sequence[View]] = build_charts
        self._protected_paths = protected_paths
        self.finished = finished

    @property
    def trained(self) -> Any:
        """The model, as `glassbead.load` would return it from its file."""
        if self._model is None:
            raise InputError("This run made no model to save, export or predict with.")
        return self._model

    def save(self, path: FilePath, *, force: bool = False) -> None:
        """Write the model file. `force` replaces a file that is not a model file, but never an input."""
        from glassbead.serialization.output_files import check_distinct

        check_distinct(path, self._protected_paths)
        self.trained.save(path, force=force)

    def plot(self, path: FilePath, *, force: bool = False) -> None:
        """Write the charts as SVG. `force` replaces a file that is not such a plot, but never an input."""
        from glassbead.api.plot_file import check_plot_path, encode_plot
        from glassbead.serialization.output_files import check_distinct, write_file

        check_distinct(path, self._protected_paths)
        check_plot_path(path, force)
        write_file(path, encode_plot(self._get_charts()))

    def _get_charts(self) -> Sequence[View]:
        if callable(self._charts):
            self._charts = self._charts()
        return self._charts

    def _repr_html_(self) -> str:
        from glassbead.views.notebook import render_html

        return render_html(self._report, self._get_charts())

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_charts": self._get_charts()}

    def export(self, language: str, output: FilePath | None = None, *, force: bool = False) -> Any:
        """Return the model's source; or write its export to `output`, which is never an input."""
        from glassbead.serialization.output_files import check_distinct

        if output is not None:
            check_distinct(output, self._protected_paths)
        return self.trained.export(language, output, force=force)

    def __getitem__(self, key: str) -> Any:
        return self._fields[key]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # unpickling looks up such names before the instance has attributes
            raise AttributeError(name)
        if name in self._fields:
            return self._fields[name]
        if hasattr(self._model, name):
            return getattr(self._model, name)
        raise AttributeError(f"This result has no {name!r}. It has: {', '.join(self._fields)}.")

    def __dir__(self) -> list[str]:
        model_names = [name for name in dir(self._model) if not name.startswith("_")]
        return list({*self._fields, *model_names, "finished", "trained", "to_dict", "numbers", "plot"})

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        from glassbead.views.json_values import to_json_value

        return dict(to_json_value(self._fields))

    def numbers(self) -> list[dict[str, Any]]:
        """Return what `--numbers` writes, as one record per row."""
        table = self._data_table
        if table is None:
            return []
        return [dict(zip(table.header, row, strict=True)) for row in table.iterate_rows()]

    def __repr__(self) -> str:
        from glassbead.views.terminal import print_views

        stream = io.StringIO()
        print_views(self._report, stream)
        return "\n".join(line.rstrip() for line in stream.getvalue().splitlines())
