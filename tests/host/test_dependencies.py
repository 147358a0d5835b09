"""Each lab declares every bundle that it can import, and a request installs only what it needs."""

import sys

import grimp
import pytest

from glassbead import labs
from glassbead.export import EXPORTERS
from glassbead.host import dependencies
from glassbead.host.dispatcher import Host
from glassbead.host.session import Session
from glassbead.inputs.file import File
from glassbead.serialization.registry import MODEL_LOADERS

PREFIX_MAP = dependencies.build_prefix_map()
#: Packages that no lab declares: the host installs chardet for any lab, and the rest have no bundle.
UNBUNDLED_PACKAGES = {"chardet", "narwhals", "pyodide", "distributed", "onnxruntime", "PIL"}
WORKBOOK_DATA = b"PK\x03\x04 and more"


@pytest.fixture(scope="module")
def import_graph():
    """The run-time imports, including those in functions, of parent packages and of export templates."""
    graph = grimp.build_graph(
        "glassbead", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    for module in graph.modules.copy():
        if module.count(".") > 1:
            graph.add_import(importer=module, imported=module.rpartition(".")[0])
    # Only a model that predicts from tables calls these imports, and its lab reaches them anyway.
    for module in ("inputs.table_reader", "preprocessing.schema", "preprocessing.schema_reader"):
        graph.remove_import(importer="glassbead.models.base", imported=f"glassbead.{module}")
    templates = graph.find_children("glassbead.export.templates")
    for kind, reference in EXPORTERS.items():
        exporter = reference.partition(":")[0]
        graph.add_import(importer=MODEL_LOADERS[kind].partition(":")[0], imported=exporter)
        # The name of an entry template starts with that of its exporter. Other templates are imported.
        template_prefix = exporter.replace(".export.", ".export.templates.")
        for template in templates:
            if template.startswith(template_prefix):
                graph.add_import(importer=exporter, imported=template)
    return graph


def find_undeclared_imports(graph, root_modules, declared_assets):
    """Return an import chain to each module that is reachable from `root_modules` and is not declared."""
    chains = {module: module for module in root_modules}
    queue = list(root_modules)
    undeclared_chains = []
    for module in queue:
        if module in sys.stdlib_module_names or module in UNBUNDLED_PACKAGES or module == "glassbead":
            continue
        file_module = (
            f"{module}.__init__"
            if not graph.is_module_squashed(module) and graph.find_children(module)
            else module
        )
        if dependencies.find_bundle(file_module, PREFIX_MAP) not in declared_assets:
            undeclared_chains.append(chains[module])
            continue
        for imported in sorted(graph.find_modules_directly_imported_by(module) - chains.keys()):
            chains[imported] = f"{chains[module]} -> {imported}"
            queue.append(imported)
    return undeclared_chains


def list_assets(lab_name, request, blobs=(), host=None):
    """Return the assets that `request` needs in addition to those that the lab always needs."""
    envelope = {"request_id": 1, "lab": lab_name, "request": request}
    assets = (host or Host()).list_required_assets(envelope, blobs)
    return set(assets) - set(dependencies.list_lab_assets(lab_name))


def create_open_command(changes, file_names=()):
    return {
        "type": "open",
        "changes": changes,
        "files": [{"slot": "file", "name": name} for name in file_names],
    }


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_lab_declares_every_reachable_bundle(lab_name, import_graph):
    declared_assets = {
        *dependencies.BOOT_BUNDLES,
        *dependencies.list_lab_assets(lab_name),
        *dependencies.LAB_DEPENDENCIES[lab_name].conditional,
    }
    root_modules = [f"glassbead.labs.{lab_name}", *labs.load_lab(lab_name).source_modules]
    undeclared_chains = find_undeclared_imports(import_graph, root_modules, declared_assets)
    assert not undeclared_chains, "\n".join(undeclared_chains)


def test_host_imports_only_boot_bundles(import_graph):
    assert find_undeclared_imports(import_graph, ["glassbead.host.bridge"], dependencies.BOOT_BUNDLES) == []


def test_every_declared_prefix_matches_a_module(import_graph):
    prefixes = [f"glassbead.{prefix}" for group in dependencies.BUNDLE_PREFIXES.values() for prefix in group]
    modules = [f"{module}.__init__" for module in import_graph.modules]
    assert [prefix for prefix in prefixes if not any(module.startswith(prefix) for module in modules)] == []


@pytest.mark.parametrize("lab_name", ["fit", "write"])
def test_only_legacy_non_latin_text_requires_encoding_detector(lab_name):
    command = create_open_command({}, ["table"])
    assert list_assets(lab_name, command, ["город".encode("cp1251")]) == {"chardet.bundle", "stdlib.bundle"}
    for data in ("город".encode(), "город".encode("utf-16"), "Côte".encode("cp1252")):
        assert list_assets(lab_name, command, [data]) == set()


def test_workbook_requires_reader_and_checkpoint_does_not():
    command = create_open_command({}, ["table"])
    assert list_assets("fit", command, [WORKBOOK_DATA]) == {"python_calamine.bundle"}
    assert list_assets("fit", command, [b"x,y\n1,2\n", WORKBOOK_DATA]) == set()


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({}, {"data/speeches.txt"}),
        ({"example": " Names"}, {"data/names.txt"}),
        ({"example": "mixed"}, {"data/speeches.txt", "data/sonnets.txt"}),
        ({"text": "one two", "stem": True}, {"snowballstemmer.bundle"}),
    ],
)
def test_write_requires_assets_of_its_settings(changes, expected):
    assert list_assets("write", create_open_command(changes)) == expected


def test_removing_last_file_requires_selected_example():
    host = Host()
    session = host.sessions["write"] = Session(labs.load_lab("write"))
    session.settings = session.settings.with_changes({"example": "sonnets"})
    session.files = {"file": [File("own.txt", b"one two")]}
    assert list_assets("write", {"type": "run"}, host=host) == set()
    command = {"type": "set_files", "input_name": "file", "file_names": []}
    assert list_assets("write", command, host=host) == {"data/sonnets.txt"}


def test_user_code_requires_bundles_of_named_packages():
    host = Host(sandboxed=True)
    assert list_assets("optimise", create_open_command({"code": "import math"}), host=host) == set()
    command = create_open_command({"code": "from glassbead.engines.lander import Lander"})
    assert "lander.bundle" in list_assets("optimise", command, host=host)
