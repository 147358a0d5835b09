"""python -m bench [--studies] [NAME...]: run benchmarks, store them in bench/results/, and update the docs.

Run it on an idle machine. Each module runs in a process of its own, with one thread for every library.
"""

import argparse
import compileall
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

from bench.publish import ROOT, format_cells, publish_figures
from bench.results_store import save_results

MODULES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if re.search(r"^def run_(timings|studies)\(", path.read_text(encoding="utf-8"), re.MULTILINE)
)


def run_benchmark(name, kind):
    """Print one module's measurements as they come, and store them."""
    generate_rows = getattr(importlib.import_module(f"bench.{name}"), f"run_{kind}", None)
    if generate_rows is None:
        return
    rows = []
    for row in generate_rows():
        rows.append(row)
        print(" | ".join(format_cells(row).values()), flush=True)
    save_results(f"{name}.{kind}", rows)


def main():
    parser = argparse.ArgumentParser("python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MODULES))
    parser.add_argument(
        "--studies", action="store_true", help="the slower studies of quality, in place of timings"
    )
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.here:
        return run_benchmark(options.names[0], "studies" if options.studies else "timings")
    compileall.compile_dir(ROOT / "pysrc", quiet=1)  # as pip did for the peers
    environment = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "bench", "--here", *["--studies"] * options.studies]
    failed = [name for name in options.names or MODULES if subprocess.call([*command, name], env=environment)]
    publish_figures()
    return f"These failed: {', '.join(failed)}" if failed else None


if __name__ == "__main__":
    sys.exit(main())
