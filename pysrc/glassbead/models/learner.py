"""A trained linear model, tree, boosted forest or network, for classification or regression."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from glassbead.engines.supervised.base import Array, SharedOnCopy
from glassbead.engines.supervised.losses import LogLoss
from glassbead.engines.supervised.mlp import Network
from glassbead.engines.supervised.trees import (
    Tree,
    compute_forest_scores,
)
from glassbead.errors import InputError
from glassbead.inputs.table import UNKNOWN_CODE, Column
from glassbead.models.base import TableModel, load_schema
from glassbead.models.learner_familiarity import UNFAMILIAR_COLUMN_NAME, Detector, load_detector
from glassbead.models.learner_intervals import ConformalIntervals
from glassbead.models.learner_trees import build_forest_archive, load_forest, require_finite
from glassbead.preprocessing.embeddings import EmbeddingTransformer, EncoderTransformer, fold_embeddings
from glassbead.preprocessing.preprocessor import Preprocessor
from glassbead.preprocessing.redaction import describe_stored_words
from glassbead.preprocessing.transformers import (
    CategoryTransformer,
    FeatureValues,
    NumberTransformer,
    TextTransformer,
    Transformer,
)
from glassbead.serialization.archive import Archive

if TYPE_CHECKING:
    from glassbead.inputs.table import Table
    from glassbead.preprocessing.schema import TableSchema

METHOD_NAMES = ("linear", "tree", "boosting", "network")
PARAMETER_DECIMALS = 9  # parameters are rounded, so that exported code is short and yet the same model
ROWS_PER_BATCH = 8192
#: By feature type. Every other type comes from a date column.
COLUMN_KINDS = {
    "number": "number",
    "label": "category",
    "words": "text",
    "embedding": "text",
    "projection": "text",
}


@dataclass(frozen=True, eq=False, repr=False)
class LearnerModel(TableModel, SharedOnCopy):
    """`estimator` maps preprocessed rows to raw scores.

    With `classes`, the scores become probabilities. Without, the prediction is
    `target_mean + target_scale * score`, or its exponential if `is_log_target`.
    """

    kind: ClassVar[str] = "learner"

    method: str
    target: str
    preprocessor: Preprocessor
    estimator: Network | tuple[Tree, ...]
    classes: Sequence[str] = ()
    target_mean: float = 0.0
    target_scale: float = 1.0
    is_log_target: bool = field(default=False, kw_only=True)
    intervals: ConformalIntervals | None = field(default=None, kw_only=True)  # on the scale that is fitted
    detector: Detector | None = field(default=None, kw_only=True)  # of "none of these"
    schema: TableSchema | None = field(default=None, kw_only=True)

    def get_input_kinds(self) -> dict[str, str]:
        return {
            transformer.column_name: COLUMN_KINDS.get(transformer.feature_type, "date")
            for transformer in self.preprocessor.transformers
        }

    @property
    def embedded_column_names(self) -> list[str]:
        transformers = self.preprocessor.transformers
        return [
            *dict.fromkeys(item.column_name for item in transformers if isinstance(item, EncoderTransformer))
        ]

    def compute_scores(self, features: Sequence[FeatureValues]) -> Array:
        """Return the raw scores for the result of `preprocessor.transform`."""
        if not isinstance(self.estimator, Network):
            return compute_forest_scores(self.estimator, self.preprocessor.build_split_values(features))
        weights, biases = self.estimator.layers[0]
        outputs: Array = self.preprocessor.build_matrix(features).multiply_weights(weights) + biases
        if len(self.estimator.layers) == 1:
            return outputs
        activations = np.maximum(outputs, 0) if self.estimator.activation == "relu" else np.tanh(outputs)
        return self._remaining_layers(activations)

    def apply_inverse_link(self, scores: Array) -> Array:
        """Convert raw scores to probabilities shaped (rows, classes), or to a number for each row."""
        if self.classes:
            return LogLoss(len(self.classes)).compute_probabilities(scores)
        values: Array = self.target_mean + self.target_scale * scores[:, 0]
        return np.exp(values.clip(max=300)) if self.is_log_target else values

    def get_privacy_warning(self) -> str:
        return describe_stored_words(self.preprocessor.transformers)

    def predict_array(self, table: Table) -> Array:
        """Return probabilities shaped (rows, classes), or a number for each row of `table`."""
        features = self.preprocessor.transform(table)
        predictions = []
        for rows in np.array_split(np.arange(table.rows), table.rows // ROWS_PER_BATCH + 1):
            scores = self.compute_scores([values.take(rows) for values in features])
            predictions.append(self.apply_inverse_link(scores))
        return np.concatenate(predictions)

    def predict_columns(self, table: Table) -> Mapping[str, Sequence[Any]]:
        predictions = self.predict_array(table)
        if not self.classes:
            bounds = self.intervals.build_columns(predictions, self.is_log_target) if self.intervals else {}
            return {"prediction": predictions.tolist(), **bounds, "note": self._build_row_notes(table)}
        columns = {"prediction": [self.classes[index] for index in predictions.argmax(axis=1).tolist()]}
        for label, probabilities in zip(self.classes, predictions.T.tolist(), strict=True):
            columns[f"probability of {label}"] = probabilities
        if self.detector:
            columns[UNFAMILIAR_COLUMN_NAME] = self.detector.detect_unfamiliar(table, predictions).tolist()
        return columns | {"note": self._build_row_notes(table)}

    def predict_values(self, table: Table) -> Sequence[Any]:
        if not self.classes:
            return super().predict_values(table)
        return [self.classes[index] for index in self.predict_array(table).argmax(axis=1).tolist()]

    def probabilities(self, rows: Any) -> Any:
        """Return each class's probability: a mapping for one row, or a list of them for many rows."""
        if not self.classes:
            raise InputError(
                f"probabilities needs a classifier; target {self.target!r} is a number. Use predict."
            )
        labels = self.convert_predictions(self.classes)
        return self.map_rows(
            rows,
            lambda table: [dict(zip(labels, row, strict=True)) for row in self.predict_array(table).tolist()],
        )

    def is_unfamiliar(self, rows: Any) -> Any:
        """Return whether a row is "none of these": unlike the examples of every class. Many rows give a list."""
        if not (detector := self.detector):
            raise InputError(
                "is_unfamiliar needs a classifier with a column of numbers or text. "
                "If an earlier release saved this model, train it again."
            )
        return self.map_rows(
            rows, lambda table: detector.detect_unfamiliar(table, self.predict_array(table)).tolist()
        )

    def finalise_parameters(self, score_offset: Array | float = 0.0) -> Self:
        """Return a copy with rounded float64 parameters, and with `score_offset` added to its scores."""
        estimator = self.estimator
        if isinstance(estimator, Network):
            if any(isinstance(item, EmbeddingTransformer) for item in self.preprocessor.transformers):
                ((weights, biases),) = estimator.layers
                transformers, weights = fold_embeddings(self.preprocessor.transformers, weights)
                network = Network(weights.shape, np.append(weights, biases), estimator.activation)
                folded = replace(self, preprocessor=Preprocessor(transformers), estimator=network)
                return folded.finalise_parameters(score_offset)
            network = Network(estimator.sizes, estimator.parameters.astype(float), estimator.activation)
            _, output_biases = network.layers[-1]
            output_biases += score_offset
            network.parameters.round(PARAMETER_DECIMALS, out=network.parameters)
            return replace(self, estimator=network)
        trees = [replace(estimator[0], value=estimator[0].value + score_offset), *estimator[1:]]
        rounded_trees = tuple(replace(tree, value=tree.value.round(PARAMETER_DECIMALS)) for tree in trees)
        return replace(self, estimator=rounded_trees)

    def to_archive(self) -> Archive:
        archive = self._build_archive()
        if self.intervals:
            archive.header["intervals"] = self.intervals.to_dict()
        if self.detector:
            archive.header["detector"] = self.detector.to_dict()
        if self.embedded_column_names:
            archive.format_version = 2
        if self.is_log_target:
            archive.header["log_target"], archive.format_version = True, 2
        return archive

    def _build_archive(self) -> Archive:
        header: dict[str, Any] = {
            "method": self.method,
            "target": self.target,
            "classes": self.classes,
            "centre": self.target_mean,
            "spread": self.target_scale,
            "features": self.preprocessor.to_archive(),
            **self.store_schema(),
        }
        if isinstance(self.estimator, Network):
            header |= {"sizes": self.estimator.sizes, "activation": self.estimator.activation}
            return Archive(self.kind, header, {"parameters": self.estimator.parameters})
        return build_forest_archive(self.kind, header, self.estimator)

    @classmethod
    def from_archive(cls, archive: Archive) -> Self:
        header = archive.header
        preprocessor = Preprocessor.from_archive(header["features"])
        method, classes = header["method"], [str(label) for label in header["classes"]]
        mean, scale = float(header["centre"]), float(header["spread"])
        if method not in METHOD_NAMES:
            raise ValueError(f"method must be one of {METHOD_NAMES}; got {method!r}")
        if len(classes) == 1:
            raise ValueError(f"classes must be empty or have at least 2 labels; got {classes}")
        if not (math.isfinite(mean) and math.isfinite(scale)):
            raise ValueError(f"centre and spread must be finite; got centre={mean}, spread={scale}")
        output_count = LogLoss(len(classes)).output_count if classes else 1
        estimator: Network | tuple[Tree, ...]
        if method in ("linear", "network"):
            estimator = _load_network(archive, preprocessor.width, output_count)
        else:
            estimator = load_forest(archive, preprocessor, output_count)
            if method == "tree" and len(estimator) != 1:
                raise ValueError(f"method='tree' needs 1 tree; got {len(estimator)}")
        return cls(
            method,
            str(header["target"]),
            preprocessor,
            estimator,
            classes,
            mean,
            scale,
            is_log_target=bool(header.get("log_target")),
            intervals=ConformalIntervals.from_dict(header["intervals"]) if "intervals" in header else None,
            detector=load_detector(header["detector"], len(classes), preprocessor.column_names)
            if "detector" in header
            else None,
            schema=load_schema(archive),
        )

    @cached_property
    def _remaining_layers(self) -> Network:
        """The layers after the first, whose input is dense."""
        assert isinstance(self.estimator, Network)
        sizes = self.estimator.sizes
        parameters = self.estimator.parameters[(sizes[0] + 1) * sizes[1] :]
        return Network(sizes[1:], parameters, self.estimator.activation)

    def _build_row_notes(self, table: Table) -> list[str]:
        """Return each row's input warnings as one string."""
        warnings_by_row: dict[int, list[str]] = {}
        for transformer in self.preprocessor.transformers:
            column = table.column(transformer.column_name)
            for rows, message in self._find_input_warnings(transformer, column):
                for row in rows.tolist():
                    warnings_by_row.setdefault(row, []).append(f"{transformer.column_name} {message}")
        return ["; ".join(warnings_by_row.get(row, ())) for row in range(table.rows)]

    def _find_input_warnings(self, transformer: Transformer, column: Column) -> Iterator[tuple[Array, str]]:
        """Yield the indices of rows whose value is unparsed, out of range or unknown, with a message."""
        if isinstance(transformer, NumberTransformer):
            column = column.convert_kind(transformer.feature_type)
            yield column.unparsed_rows, f"is not a {transformer.feature_type}, so counts as a gap"
            if transformer.training_range and not self.classes:
                minimum, maximum = transformer.training_range
                min_text, max_text = Column("", column.kind, np.array([minimum, maximum])).cells()
                is_outside = (column.values < minimum) | (column.values > maximum)
                yield np.flatnonzero(is_outside), f"is outside {min_text} to {max_text}, so this extrapolates"
        elif isinstance(transformer, CategoryTransformer):
            yield (
                np.flatnonzero(column.match_labels(transformer.labels) == UNKNOWN_CODE),
                "is new to the model",
            )
        elif isinstance(transformer, TextTransformer) and self.method == "linear":
            if transformer.column_name in self.embedded_column_names:
                return
            has_no_token = transformer.transform(column).row_lengths == 0
            yield np.flatnonzero(has_no_token & ~column.missing_mask), "has no word that the model knows"


def _load_network(archive: Archive, input_count: int, output_count: int) -> Network:
    parameters = archive.arrays["parameters"].astype(float)
    network = Network(archive.header["sizes"], parameters, archive.header["activation"])
    sizes = network.sizes
    if len(sizes) < 2:
        raise ValueError(f"sizes must have at least 2 items; got {sizes}")
    if sizes[0] != input_count:
        raise ValueError(f"sizes[0]={sizes[0]} does not match feature width {input_count}")
    if sizes[-1] != output_count:
        raise ValueError(f"sizes[-1]={sizes[-1]} does not match output count {output_count}")
    require_finite("parameters", parameters)
    return network
