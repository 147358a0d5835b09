"""Classify and Fit as scikit-learn estimators. This is the only module that needs scikit-learn."""

import os
from collections.abc import Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar, Self

import narwhals
import numpy as np

from glassbead import labs
from glassbead.api.features import choose_target_name, convert_to_dense
from glassbead.api.runner import run_lab
from glassbead.errors import InputError
from glassbead.inputs.table import Column, Table
from glassbead.inputs.table_reader import convert_to_table
from glassbead.preprocessing.schema_reader import parse_rows

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import check_is_fitted, validate_data
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "glassbead.Classifier and glassbead.Regressor need scikit-learn: pip install scikit-learn. "
        "glassbead.classify(X, y) and glassbead.fit(X, y) work without it.",
        name=error.name,
    ) from error

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from glassbead.models.base import ExportLanguage

#: The parameters whose setting has another name. scikit-learn takes anything with a `transform` for a transformer.
SETTING_NAMES = {"target_transform": "transform", "random_state": "seed"}


class _LabEstimator(BaseEstimator):  # type: ignore[misc]
    """Runs the lab `_lab_name`, with the estimator's parameters as its settings."""

    _lab_name: ClassVar[str]

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the model file, which `glassbead.load` and the command read."""
        check_is_fitted(self)
        self.model_.save(path, force=force)

    def export(self, language: ExportLanguage) -> str:
        """Return the model as a module in "js", "ts" or "py"."""
        check_is_fitted(self)
        source: str = self.model_.export(language)
        return source

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    def _read_training_data(self, features: Any, target: Any) -> tuple[Table, NDArray[Any], str]:
        """Return the table of `features`, the validated values of `target`, and its column name."""
        self.__dict__.pop("model_", None)  # so that a failed fit leaves it unfitted
        if target is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        columns = self._split_columns(features, reset=True)
        target_name = getattr(target, "name", None)
        if hasattr(getattr(target, "dtype", None), "numpy_dtype") and not target.isna().any():
            target = np.asarray(target)  # scikit-learn would convert pandas's nullable integers to floats
        values = column_or_1d(check_array(target, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(columns[0], values)
        if values.dtype == object and (missing_count := sum(value is None for value in values)):
            raise InputError(f"y must have no missing values; got {missing_count:,}. Drop those rows.")
        if len(values) < 2:
            raise InputError(f"X must have at least 2 rows; got n_samples={len(values)}.")
        names = getattr(self, "feature_names_in_", [f"column {index + 1}" for index in range(len(columns))])
        table = convert_to_table(dict(zip(names, columns, strict=True)))
        self._column_names = table.names
        return table, values, choose_target_name(target_name, table)

    def _train_model(self, features: Table, target: Column, **changes: Any) -> None:
        parameters = self.get_params()
        if not isinstance(seed := parameters["random_state"], Integral):
            parameters["random_state"] = check_random_state(seed).randint(2**31 - 1)
        for name, value in parameters.items():
            if value is not None:
                changes[SETTING_NAMES.get(name, name)] = (
                    value.item() if isinstance(value, np.generic) else value
                )
        if not hasattr(self, "feature_names_in_") and all(column.is_numeric for column in features.columns):
            # No name tells an identifier from a feature such as 1, 2, 3…
            changes["x"] = [column.name for column in features.columns if not column.missing_mask.all()]
        table = replace(features, columns=[*features.columns, target])
        result = run_lab(labs.load_lab(self._lab_name), {}, changes | {"y": target.name}, {"file": table})
        if not result.finished:  # The lab keeps its best model after Ctrl-C, but a grid search must stop.
            raise KeyboardInterrupt
        self.model_, self.summary_ = result.trained, result.to_dict()

    def _read_new_rows(self, features: Any) -> Table:
        """Parse `features` by the formats of the training columns. An unreadable cell raises InputError."""
        check_is_fitted(self)
        columns = dict(zip(self._column_names, self._split_columns(features, reset=False), strict=True))
        parsed = parse_rows(convert_to_table(columns, verbatim=True), self.model_.get_schema())
        if len(parsed.errors.nonzero()[0]):
            parsed.raise_first_error()
        return parsed.table

    def _split_columns(self, features: Any, reset: bool) -> Sequence[Any]:
        """Validate `features`, and return its columns. Those of a data frame keep their types."""
        frame = features
        if narwhals.dependencies.is_pandas_like_dataframe(features):  # its names may be repeated
            frame = features.set_axis([str(index) for index in range(features.shape[1])], axis=1)
        frame = narwhals.from_native(frame, pass_through=True, eager_only=True)
        if isinstance(frame, narwhals.DataFrame):
            validate_data(self, features, reset=reset, skip_check_array=True)
            if not all(frame.shape):
                raise InputError(f"X must have rows and columns; got shape {frame.shape}.")
            return [column.to_native() for column in frame.iter_columns()]
        if isinstance(features, list | tuple) and np.asarray(features).dtype.kind == "U":
            features = np.array(features, object)  # numpy would convert the numbers among text to text
        matrix = validate_data(
            self,
            features,
            reset=reset,
            dtype=None,
            accept_sparse=["csr", "csc"],
            ensure_all_finite="allow-nan",
        )
        return list(convert_to_dense(matrix).T)


class Classifier(ClassifierMixin, _LabEstimator):  # type: ignore[misc]
    """Predicts a label, as `glassbead.classify` does. X may hold text, categories, dates and missing values.

    The parameters are the settings of `glassbead.classify`, and None selects a default. `random_state` is
    its `seed`. All but `model` are keywords.

    Attributes:
        classes_: The sorted labels, in the type of `y`.
        model_: The glassbead model, as `glassbead.load` would return it.
        summary_: What `glassbead classify --json` prints, such as the held-out "accuracy".
    """

    _lab_name = "classify"

    def __init__(
        self,
        model: str = "auto",
        *,
        rounds: int | None = None,
        depth: int | None = None,
        rate: float | None = None,
        penalty: float | None = None,
        layers: Sequence[int] | None = None,
        activation: str | None = None,
        balance: bool = False,
        split: str = "auto",
        group: str | None = None,
        time: str | None = None,
        words_only: bool = False,
        workers: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.model = model
        self.rounds = rounds
        self.depth = depth
        self.rate = rate
        self.penalty = penalty
        self.layers = layers
        self.activation = activation
        self.balance = balance
        self.split = split
        self.group = group
        self.time = time
        self.words_only = words_only
        self.workers = workers
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        features, labels, target_name = self._read_training_data(X, y)
        check_classification_targets(labels)
        classes, codes = np.unique(labels, return_inverse=True)
        if len(classes) < 2:
            raise InputError(f"y must have at least 2 classes; got 1 class, {classes.tolist()[0]!r}.")
        # The column is built directly, since the reader would take a label such as "NA" for a missing value.
        texts = [str(label) for label in classes.tolist()]
        target = Column(target_name, "category", codes=codes.astype(np.int32), labels=texts)
        self._train_model(features, target, exact_labels=True)
        if all(isinstance(label, str) for label in classes):  # so that "1" is not exported as 1
            model = replace(self.model_, schema=replace(self.model_.schema, label_type="string"))
            self.model_ = model.with_score_summary(self.model_.score_summary)
        self.classes_ = classes
        self._class_order = [self.model_.classes.index(text) for text in texts]
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Return each row's probabilities, in the order of `classes_`."""
        table = self._read_new_rows(X)
        return np.asarray(self.model_.predict_array(table)[:, self._class_order], np.float64)

    def predict(self, X: Any) -> NDArray[Any]:
        indices = self.predict_proba(X).argmax(axis=1)
        labels: NDArray[Any] = self.classes_[indices]
        return labels


class Regressor(RegressorMixin, _LabEstimator):  # type: ignore[misc]
    """Predicts a number, as `glassbead.fit` does. X may hold text, categories, dates and missing values.

    The parameters are the settings of `glassbead.fit`, and None selects a default. `target_transform` is
    its `transform`, and `random_state` its `seed`. All but `model` are keywords.

    Attributes:
        model_: The glassbead model, as `glassbead.load` would return it.
        summary_: What `glassbead fit --json` prints, such as the "held_out" loss.
    """

    _lab_name = "fit"

    def __init__(
        self,
        model: str = "auto",
        *,
        rounds: int | None = None,
        depth: int | None = None,
        rate: float | None = None,
        layers: Sequence[int] | None = None,
        degree: int | None = None,
        formula: str | None = None,
        intercept: bool = True,
        target_transform: str = "auto",
        gaps: str = "auto",
        split: str = "auto",
        group: str | None = None,
        time: str | None = None,
        words_only: bool = False,
        workers: int | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.model = model
        self.rounds = rounds
        self.depth = depth
        self.rate = rate
        self.layers = layers
        self.degree = degree
        self.formula = formula
        self.intercept = intercept
        self.target_transform = target_transform
        self.gaps = gaps
        self.split = split
        self.group = group
        self.time = time
        self.words_only = words_only
        self.workers = workers
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        features, values, target_name = self._read_training_data(X, y)
        values = check_array(values, ensure_2d=False, dtype=np.float64, copy=True, input_name="y")
        self._train_model(features, Column(target_name, "number", values))
        return self

    def predict(self, X: Any) -> NDArray[np.float64]:
        table = self._read_new_rows(X)
        return np.array(self.model_.predict_values(table), np.float64)
