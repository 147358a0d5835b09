"""Which bundle holds each module, and which assets a worker must install before it handles a request.

An asset is a bundle of Python modules ("fit.bundle") or a data file ("data/penguins.csv"). Nothing is
fetched on a failed import, so a lab declares here everything that it can import or read. This module
imports no lab. tests/host/test_dependencies.py checks the declarations against the import graph.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from glassbead.labs import LAB_SUMMARIES

if TYPE_CHECKING:
    from glassbead.host.protocol import RequestEnvelope

#: The standard modules that glassbead imports, and the other standard modules.
CORE_BUNDLE, STDLIB_BUNDLE = "core.bundle", "stdlib.bundle"
#: The modules of glassbead that match no longer prefix.
COMMON_BUNDLE = "glassbead.bundle"
BOOT_BUNDLES = (CORE_BUNDLE, "numpy.bundle", COMMON_BUNDLE)
#: User code may import any standard module.
SANDBOX_BOOT_BUNDLES = (*BOOT_BUNDLES, STDLIB_BUNDLE)
#: For a file of which `inputs.decode.requires_detector` is true, in any lab.
ENCODING_DETECTOR_BUNDLES = ("chardet.bundle", STDLIB_BUNDLE)

THIRD_PARTY_PACKAGES = ("numpy", "chardet", "python_calamine", "snowballstemmer")
#: By bundle: prefixes of module names, below `glassbead`. A lab's bundle also holds `labs.<lab>`,
#: `tasks.<lab>`, `models.<lab>`, `export.<lab>` and `export.templates.<lab>`.
BUNDLE_PREFIXES: dict[str, Sequence[str]] = {
    "fit": [
        *("engines.regression", "inputs.formula", "models.design_matrix", "models.regression"),
        *("models.linear", "export.linear", "export.templates.linear", "export.templates.ieee_math"),
        *("models.formula", "export.formula", "export.templates.formula"),
    ],
    "optimise": [
        *("engines.optimisers", "inputs.objective_function"),
        *("models.best_parameters", "export.best_parameters", "export.templates.best_parameters"),
    ],
    "images": ["engines.images", "export.files", "inputs.images", "encoders.images", "views.images"],
    "forecast": ["engines.forecasting", "kernels.smoothing", "model_selection.backtest"],
    "chance": ["engines.probability.markov"],
    "write": ["engines.text", "inputs.text", "kernels.suffix_sort"],
    "tetris": ["engines.tetris", "kernels.tetris"],
    "maze": [
        "engines.reinforcement.maze",
        "engines.reinforcement.q_learning",
        "inputs.maze",
        "kernels.q_learning",
    ],
    "lander": [
        *("engines.lander", "engines.reinforcement.dqn"),
        "engines.reinforcement.policy_evaluation",
    ],
    "agent": ["inputs.games"],
    # Bundles that several labs share.
    "reinforcement": ["engines.reinforcement", "kernels.reinforcement"],
    "tables": [
        "inputs.tables",
        "inputs.table_reader",
        "kernels.table_scanner",
        "preprocessing.schema",
        "export.schema",
        "export.columns",
        "tasks.tables",
    ],
    "learners": [
        *("engines.supervised", "engines.supervised.mlp_trainer", "model_selection", "preprocessing"),
        *("models.learner", "export.learner", "export.templates.learner"),
        "encoders.text",
        "kernels.static_embeddings",
        *("kernels.tree", "kernels.sparse_products"),
    ],
    "javascript": ["inputs.user_javascript", "inputs.child_process"],
    "optimisers": [
        f"engines.optimisers.{name}"
        for name in ("base", "cross_entropy", "descent", "grid_search", "random_search", "space", "swarm")
    ],
    # Exceptions to the prefixes above, which other labs import too.
    "glassbead": [
        *("engines.optimisers.__init__", "engines.supervised.__init__", "engines.supervised.mlp"),
        *("model_selection.__init__", "model_selection.confidence_intervals", "model_selection.folds"),
        "engines.reinforcement.__init__",
        *("preprocessing.__init__", "preprocessing.column_filters"),
    ],
}
WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of xlsx and ods files, and of xls files


class RequestContext(NamedTuple):
    """What a request does to a lab, as far as that is known without importing the lab.

    Attributes:
        changes: The settings that differ from their defaults after the request. They are not validated yet.
        has_file: Whether the input named "file" has a file after the request.
        new_files: The content of each file that the request adds.
    """

    changes: Mapping[str, Any]
    has_file: bool
    new_files: Sequence[bytes]

    def get_text(self, setting_name: str, default: str = "") -> str:
        return str(self.changes.get(setting_name, default)).strip().lower()


type Condition = Callable[[RequestContext], bool]


class LabDependencies(NamedTuple):
    """The assets that a lab needs besides its own bundle: always, and when a condition holds."""

    required: Sequence[str] = ()
    conditional: Mapping[str, Condition] = {}


def has_workbook(context: RequestContext) -> bool:
    return any(data.startswith(WORKBOOK_SIGNATURES) for data in context.new_files)


def match_setting(setting_name: str, *values: str) -> Condition:
    return lambda context: context.get_text(setting_name) in values


def match_example(*example_names: str, default: str = "") -> Condition:
    """Return the condition that the lab shows one of these examples, since the user has given no input."""

    def is_shown(context: RequestContext) -> bool:
        has_user_input = context.has_file or bool(context.get_text("text"))
        return not has_user_input and context.get_text("example", default) in example_names

    return is_shown


WORKBOOK_READER: dict[str, Condition] = {"python_calamine.bundle": has_workbook}
LAB_DEPENDENCIES = {
    "fit": LabDependencies(["tables.bundle", "learners.bundle", "optimisers.bundle"], WORKBOOK_READER),
    "optimise": LabDependencies(
        ["optimisers.bundle", "javascript.bundle"],
        {
            "tables.bundle": lambda context: (
                context.get_text("stage") == "hand" or "tries" in context.changes
            ),
            "python_calamine.bundle": lambda context: context.get_text("tries").startswith("data:"),
        },
    ),
    "classify": LabDependencies(
        ["tables.bundle", "learners.bundle"],
        WORKBOOK_READER | {"data/penguins.csv": match_example("penguins")},
    ),
    "images": LabDependencies(["learners.bundle", "data/shapes.npz"]),
    "forecast": LabDependencies(["tables.bundle"], WORKBOOK_READER),
    "chance": LabDependencies(["tables.bundle"], WORKBOOK_READER),
    "write": LabDependencies(
        conditional={
            "snowballstemmer.bundle": match_setting("stem", "true", "yes", "1"),
            "data/speeches.txt": match_example("speeches", "mixed", default="speeches"),
            "data/sonnets.txt": match_example("sonnets", "mixed"),
            "data/names.txt": match_example("names"),
        }
    ),
    "tetris": LabDependencies(["optimisers.bundle"]),
    "maze": LabDependencies(),
    "lander": LabDependencies(["reinforcement.bundle"]),
    "agent": LabDependencies(["reinforcement.bundle", "javascript.bundle"]),
}


#: By lab and by item: the further assets of a download.
DOWNLOAD_ASSETS = {
    ("images", "py"): ["encoders/dinov2-small/model.onnx"],
    ("images", "js"): [
        *("encoders/dinov2-small/model.onnx", "encoders/onnxruntime-web/ort.mjs"),
        "encoders/onnxruntime-web/ort.wasm",
    ],
}
DOWNLOAD_ASSETS["images", "ts"] = DOWNLOAD_ASSETS["images", "js"]


def build_prefix_map() -> dict[str, str]:
    """Return the bundle of each module prefix."""
    prefix_map = {"glassbead": COMMON_BUNDLE}
    prefix_map |= {package: f"{package}.bundle" for package in THIRD_PARTY_PACKAGES}
    for lab_name in LAB_SUMMARIES:
        for package in ("labs", "tasks", "models", "export", "export.templates"):
            prefix_map[f"glassbead.{package}.{lab_name}"] = f"{lab_name}.bundle"
    for bundle_name, prefixes in BUNDLE_PREFIXES.items():
        prefix_map |= {f"glassbead.{prefix}": f"{bundle_name}.bundle" for prefix in prefixes}
    return prefix_map


def find_bundle(module_name: str, prefix_map: Mapping[str, str]) -> str | None:
    """Return the bundle of the longest prefix of `module_name` that ends at a ".", at a "_" or at its end."""
    for end in range(len(module_name), 0, -1):
        if module_name[end : end + 1] in ("", ".", "_") and module_name[:end] in prefix_map:
            return prefix_map[module_name[:end]]
    return None


def list_lab_assets(lab_name: str, context: RequestContext | None = None) -> list[str]:
    """Return the assets that a lab needs in `context`; without a context, those that it always needs."""
    if lab_name not in LAB_DEPENDENCIES:
        return []  # The host reports the unknown lab.
    required, conditional = LAB_DEPENDENCIES[lab_name]
    matching_assets = [asset for asset, condition in conditional.items() if context and condition(context)]
    return [f"{lab_name}.bundle", *required, *matching_assets]


def list_required_assets(
    envelope: RequestEnvelope, blobs: Sequence[bytes], changes: Mapping[str, Any], has_file: bool
) -> list[str]:
    """Return the assets that a request needs. `changes` and `has_file` describe its session before it."""
    request = envelope["request"]
    context = RequestContext(changes, has_file, ())
    match request["type"]:
        case "read_link" | "read_source":
            return list_lab_assets(request["lab_name"])
        case "download" if (envelope["lab"], request["item"]) in DOWNLOAD_ASSETS:
            return DOWNLOAD_ASSETS[envelope["lab"], request["item"]]
        case "rank_labs":
            context = RequestContext({}, True, blobs)
            return [asset for name in request["lab_names"] for asset in list_lab_assets(name, context)]
        case "open":
            has_file = any(file["slot"] == "file" for file in request["files"])
            context = RequestContext(request["changes"], has_file, blobs[: len(request["files"])])
        case "change_settings":
            context = RequestContext({**changes, **request["changes"]}, has_file, ())
        case "set_files":
            context = RequestContext(
                changes, bool(blobs) if request["input_name"] == "file" else has_file, blobs
            )
    return list_lab_assets(envelope["lab"], context)


def list_user_code_bundles(sources: Iterable[str]) -> list[str]:
    """Return the bundles of every package whose name occurs in `sources`, since that code may import it."""
    text = "\n".join(sources)
    return [bundle for prefix, bundle in build_prefix_map().items() if prefix.partition(".")[0] in text]
