"""The page's peer: PyScript as it comes, with numpy on the main thread, fitting a line."""

import json
import shutil
import sys

from bench.measure import get_temporary_path
from glassbead.site.vendor import NODE_MODULES, PLATFORM, WHEELS, run_program

# The npm package of Pyodide has no micropip, so PyScript unpacks numpy's own wheel.
CONFIG = {"interpreter": "./pyodide/pyodide.mjs", "files": {"./numpy.zip": "/lib/python3.14/site-packages/*"}}
PAGE = f"""<!doctype html>
<meta charset="utf-8"><title>stock</title><link rel="icon" href="data:,">
<script type="module" src="pyscript/core.js"></script>
<p id="result"></p>
<script type="py" config='{json.dumps(CONFIG)}'>
import numpy
from pyscript import document
slope, intercept = numpy.polyfit([10, 11, 12, 13], [131, 135, 139, 145], 1)
document.getElementById("result").textContent = f"slope {{slope:.1f}}"
</script>
"""


def build_baseline_site():
    output_directory = get_temporary_path("stock")
    shutil.copytree(NODE_MODULES / "@pyscript/core/dist", output_directory / "pyscript")
    shutil.copytree(NODE_MODULES / "pyodide", output_directory / "pyodide")
    run_program(
        sys.executable, "-m", "pip", "download", "--no-deps", *PLATFORM, "--dest", output_directory, WHEELS[0]
    )
    next(output_directory.glob("numpy-*.whl")).rename(output_directory / "numpy.zip")
    (output_directory / "index.html").write_text(PAGE)
    return output_directory
