"""Users' JavaScript: in Node natively, and in the host's own engine under Pyodide."""

import math
from contextlib import closing

import pytest

from glassbead.errors import InputError
from glassbead.inputs.user_javascript import JavaScriptModule


@pytest.mark.parametrize(
    "source",
    [
        "export function add(a, b) { return a + b }",
        "export default function add(a, b) { return a + b }",
        "const add = (a, b) => a + b\nexport { add }",
        "function add(a, b) { return a + b } // no export",
        "module.exports = { add: (a, b) => a + b };",
    ],
)
def test_function_is_found_in_every_module_style(source):
    with closing(JavaScriptModule(source, ["add"])) as module:
        assert module.call_batch("add", [[1, 2], ["é", "\n"]]) == [(3, ""), ("é\n", "")]


def test_adapter_keeps_state_and_values_survive_json(capsys):
    source = "export class Counter { total = 0; add(n) { console.log('got', n); return this.total += n } }"
    adapter = """({ Counter }) => {
      const counter = new Counter();
      return { add: (n) => counter.add(n), list: () => [NaN, -Infinity, Float32Array.of(1), undefined] };
    }"""
    with closing(JavaScriptModule(source, ["Counter"], adapter=adapter)) as module:
        assert [module.call_method("add", 2), module.call_method("add", 3)] == [2, 5]
        first_value, *other_values = module.call_method("list")
    assert math.isnan(first_value) and other_values == [-math.inf, [1], None]
    assert capsys.readouterr().out == "got 2\ngot 3\n"


def test_exception_quotes_line_and_fails_only_its_call():
    source = "// first\nexport function check(x) {\n  return x < 0 ? missing : x;\n}"
    with closing(JavaScriptModule(source, ["check"], "my job.js")) as module:
        failure, success = module.call_batch("check", [[-1], [1]])
    assert failure.error_message.startswith("ReferenceError: missing")
    assert failure.error_message.endswith("line 3 of my job.js:\n    return x < 0 ? missing : x;")
    assert success == (1, "")


def test_syntax_error_quotes_line():
    with pytest.raises(InputError, match=r"SyntaxError.* line 3 of job.js:\n    let y = \* 2;"):
        JavaScriptModule("export function f(x) {\n  x++;\n  let y = * 2;\n  return y;\n}\n", ["f"], "job.js")


@pytest.mark.native
def test_node_imports_siblings_and_recovers_from_timeout_and_exit(tmp_path):
    (tmp_path / "factor.mjs").write_text("export default 3;")
    source = """import factor from "./factor.mjs";
    export async function scale(x) { while (x === 0); if (x < 0) process.exit(7); return factor * x }"""
    with closing(JavaScriptModule(source, ["scale"], "job.js", str(tmp_path), timeout_seconds=1)) as module:
        assert "timeout of 1 seconds" in module.call_batch("scale", [[0]])[0].error_message
        assert "status 7" in module.call_batch("scale", [[-1]])[0].error_message
        assert module.call_method("scale", 2) == 6


@pytest.mark.native
def test_missing_node_raises_input_error(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(InputError, match=r"needs Node\.js"):
        JavaScriptModule("", [])
