"""Builds the kernels and the site with the wheel, so that the wheel needs no build tools and no network."""

import os
import subprocess
import sys
import sysconfig
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class SiteHook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            # The kernels are loaded with ctypes, so the wheel depends on the platform but not on the Python version.
            platform_tag = sysconfig.get_platform().replace("-", "_").replace(".", "_")
            build_data.update(pure_python=False, tag=f"py3-none-{platform_tag}")
            paths = filter(None, [os.path.join(self.root, "pysrc"), os.environ.get("PYTHONPATH")])
            environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
            subprocess.run([sys.executable, "-m", "glassbead.site.build"], env=environment, check=True)
