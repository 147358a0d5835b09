"""import-linter compares sibling packages; this also covers cycles between a package and its modules."""

import graphlib

import grimp


def test_module_import_graph_is_acyclic():
    graph = grimp.build_graph("glassbead", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["glassbead.models.base"].remove("glassbead.export")  # Model.export, the one lazy call upward
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) > 200
