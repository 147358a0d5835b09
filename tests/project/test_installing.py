"""From the git URL and from the wheel, in a clean environment outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

from glassbead import labs

CHECKOUT = Path(__file__).parents[2]


def get_latest_python():
    """Return Python 3.15 if it is installed. The other tests run on 3.14, which onnxruntime needs."""
    return shutil.which("python3.15") or (
        pytest.fail("CI needs python3.15") if os.environ.get("CI") else sys.executable
    )


@pytest.mark.install
@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="this is not a git checkout")
def test_wheel_from_git_url_builds_without_a_compiler_and_runs_without_build_tools(tmp_path):
    subprocess.run([get_latest_python(), "-m", "venv", "--without-pip", "env"], cwd=tmp_path, check=True)
    scripts = tmp_path / "env/bin"
    pip = [sys.executable, "-m", "pip", "--quiet", "--python", scripts / "python"]
    build_environment = {
        "GLASSBEAD_KERNEL_CACHE": str(CHECKOUT / "build/kernels"),
        "GLASSBEAD_ENCODER_CACHE": str(CHECKOUT / "build/encoders"),
        **os.environ,
        "CC": "false",
        "CXX": "false",
    }
    build_command = [*pip, "wheel", "--no-deps", f"git+{CHECKOUT.as_uri()}"]
    subprocess.run(build_command, cwd=tmp_path, env=build_environment, check=True)
    subprocess.run([*pip, "install", *tmp_path.glob("*.whl")], check=True)
    isolated = {"cwd": tmp_path, "env": {"PATH": str(scripts)}, "text": True}

    subprocess.run(["glassbead", "build", "site"], check=True, **isolated)
    file_names = json.loads((tmp_path / "site/build.json").read_text())["files"]
    assert [name for name in file_names if not (tmp_path / "site" / name).is_file()] == []
    for lab_name in labs.LAB_SUMMARIES.keys() - {"images"}:
        assert json.loads(subprocess.check_output(["glassbead", lab_name, "--json"], **isolated))
    images = subprocess.run(["glassbead", "images", tmp_path], capture_output=True, **isolated)
    assert images.returncode == 2 and "glassbead[images]" in images.stderr
    assert "export function" in subprocess.check_output(
        ["glassbead", "export", "lander", "--to", "js"], **isolated
    )
    with subprocess.Popen(
        ["glassbead", "serve", "--port", "0", "--no-open"], stdout=subprocess.PIPE, **isolated
    ) as server:
        try:
            served = urllib.request.urlopen(server.stdout.readline().split()[3]).read()
        finally:
            server.terminate()
    assert served == (tmp_path / "site/index.html").read_bytes()
