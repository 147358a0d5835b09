"""Helpers that run the command and exported code."""

import json
import subprocess
import sys


def run_command(*arguments, stdin=None):
    """Run the command, and capture its output as text."""
    command_line = [sys.executable, "-m", "glassbead", *map(str, arguments)]
    return subprocess.run(command_line, input=stdin, capture_output=True, encoding="utf-8", check=False)


def run_command_json(*arguments, stdin=None):
    process = run_command(*arguments, "--json", stdin=stdin)
    assert process.returncode == 0, process.stderr
    return json.loads(process.stdout)


def run_export(source, language, function, calls, directory):
    """Return the result of an exported module's `function` for each list of arguments in `calls`."""
    if language == "py":
        module = {"__name__": "exported"}
        exec(compile(source, "exported.py", "exec"), module)
        return [module[function](*arguments) for arguments in calls]
    (directory / "exported.mjs").write_text(source, encoding="utf-8")
    driver = f"""
        import {{ readFileSync }} from "node:fs";
        import {{ {function} as call }} from "./exported.mjs";
        console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map((args) => call(...args))));
    """
    command_line = ["node", "--input-type=module", "-e", driver]
    return json.loads(
        subprocess.check_output(command_line, input=json.dumps(calls), cwd=directory, encoding="utf-8")
    )
