"""Every kind of model as TypeScript: under strict tsc, in Node, and in a Vite build."""

import json
import re
import subprocess
from pathlib import Path

import pytest

import glassbead
from glassbead.export import EXPORTERS, export_model
from glassbead.export.typescript import convert_to_typescript, finalise_module
from glassbead.export.usage import EXAMPLE_FACTORIES, format_export_usage, format_file_usage
from glassbead.models.base import load_model
from tests.export.model_cases import MODEL_FACTORIES, UNSAFE_TEXTS, get_model
from tests.models.synthetic_tickets import EDGE_CASE_ROWS, INPUT_COLUMNS, generate_tickets

NODE_MODULES = Path(__file__).parents[2] / "node_modules"
#: Those of Vite's TypeScript template, and then the stricter ones that projects commonly add.
COMPILER_OPTIONS = {
    "target": "es2023",
    "module": "esnext",
    "lib": ["ES2023", "DOM"],
    "types": [],
    "moduleResolution": "bundler",
    "moduleDetection": "force",
    **dict.fromkeys(["noEmit", "skipLibCheck", "verbatimModuleSyntax", "erasableSyntaxOnly"], True),
    **dict.fromkeys(["noUnusedLocals", "noUnusedParameters", "noFallthroughCasesInSwitch", "strict"], True),
    **dict.fromkeys(["noUncheckedIndexedAccess", "exactOptionalPropertyTypes", "noImplicitReturns"], True),
    "noPropertyAccessFromIndexSignature": True,
}
#: tsc reports a @ts-expect-error above a line that has no error.
MISUSE_SCRIPT = """
import { predict, probabilities, type Label } from "./blobs";
import * as nested from "./nested";
import * as line from "./line";
import { best } from "./parameters";
import { forecast } from "./grouped_forecast";
import { choose } from "./tetris";
import { generate } from "./write";
import { draw } from "./distribution";
import * as lander from "./lander";

export const label: "cat" | "dog" = predict({ a: 1, b: null });
export const probability: number = probabilities({ a: 1, b: 2 }).dog;
export const churned: boolean = nested.predict({ user: { age: 30, pro: true } });
export const churnProbability: number = nested.probabilities({ "user.age": 30, "user.pro": null }).true;
export const height: number = line.predict({ age: 3 }) + best.x;
// @ts-expect-error: a missing column
predict({ a: 1 });
// @ts-expect-error: a misspelt column
predict({ a: 1, b: 2, bb: 2 });
// @ts-expect-error: text for a number
predict({ a: "1", b: 2 });
// @ts-expect-error: no such label
export const unknownLabel: Label = "cow";
// @ts-expect-error: no such label
probabilities({ a: 1, b: 2 }).cow;
// @ts-expect-error: the result is a number
export const text: string = line.predict({ age: 3 });
// @ts-expect-error: no such parameter
best.y;
// @ts-expect-error: no such series
forecast(2, { series: "none" });
// @ts-expect-error: no such piece
choose([[0]], "X");
// @ts-expect-error: no such option
generate({ sead: 1 });
// @ts-expect-error: no such outcome
draw()[0] === "none";
// @ts-expect-error: an observation holds numbers
lander.predict(["1"]);
"""


def run_node(directory, *arguments):
    process = subprocess.run(["node", *arguments], cwd=directory, capture_output=True, encoding="utf-8")
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def list_runnable_names():
    """Return every case but Images, whose export needs a browser."""
    return [name for name in MODEL_FACTORIES if get_model(name).kind != "images"]


def collect_logs(directory, scripts):
    """Import each of `scripts` in one Node process, and return the value that each logs."""
    driver = f"""
        const logs = [];
        console.log = (value) => logs.push(value);
        for (const script of {json.dumps(scripts)}) await import(script);
        process.stdout.write(JSON.stringify(logs));
    """
    return json.loads(run_node(directory, "--input-type=module", "-e", driver))


@pytest.fixture(scope="module")
def project_directory(tmp_path_factory):
    """A directory with NAME.ts and NAME.js for each case, and the page's usage lines as use_NAME.*."""
    directory = tmp_path_factory.mktemp("project")
    (directory / "package.json").write_text('{"type": "module"}')
    (directory / "tsconfig.json").write_text(json.dumps({"compilerOptions": COMPILER_OPTIONS}))
    for name in MODEL_FACTORIES:
        model = get_model(name)
        for language in ("js", "ts"):
            (directory / f"{name}.{language}").write_text(export_model(model, language), encoding="utf-8")
            usage = format_export_usage(model, language, name)
            (directory / f"use_{name}.{language}").write_text(usage, encoding="utf-8")
    return directory


@pytest.mark.slow
def test_every_kind_has_a_case_and_usage_lines():
    assert {get_model(name).kind for name in MODEL_FACTORIES} == set(EXPORTERS) == set(EXAMPLE_FACTORIES)


@pytest.mark.slow
def test_strict_compiler_accepts_exports_and_rejects_misuse(project_directory):
    (project_directory / "misuse.ts").write_text(MISUSE_SCRIPT)
    assert run_node(project_directory, NODE_MODULES / "typescript/bin/tsc") == ""
    assert not any("@ts-" in (project_directory / f"{name}.ts").read_text() for name in MODEL_FACTORIES)


@pytest.mark.slow
def test_vite_build_gives_the_same_answers_as_javascript(project_directory):
    names = list_runnable_names()
    expected = collect_logs(project_directory, [f"./use_{name}.js" for name in names])
    # Vite prefers .js to .ts, so its project has only the TypeScript files.
    app = project_directory / "app"
    app.mkdir()
    for name in names:
        for file_name in (f"{name}.ts", f"use_{name}.ts"):
            (app / file_name).write_bytes((project_directory / file_name).read_bytes())
    (app / "main.ts").write_text("".join(f'import "./use_{name}";\n' for name in names))
    (app / "index.html").write_text('<script type="module" src="/main.ts"></script>')
    (app / "vite.config.js").write_text("export default { build: { modulePreload: false } };")
    run_node(app, NODE_MODULES / "vite/bin/vite.js", "build")
    (bundle,) = (app / "dist/assets").glob("*.js")
    assert len(expected) == len(names)
    assert collect_logs(project_directory, [bundle.as_uri()]) == expected


@pytest.mark.slow
def test_typescript_matches_model(project_directory):
    rows = [{name: row[name] for name in INPUT_COLUMNS} for row in generate_tickets(20, seed=1)]
    rows += EDGE_CASE_ROWS
    names = [name for name in MODEL_FACTORIES if re.search("_label$|_amount$|least_squares", name)]
    script = f"const rows = JSON.parse({json.dumps(json.dumps(rows))});\n" + "".join(
        f'console.log(rows.map((await import("./{name}.ts")).predict));\n' for name in names
    )
    (project_directory / "compare.js").write_text(script)
    expected = [pytest.approx(get_model(name).predict(rows)) for name in names]
    assert collect_logs(project_directory, ["./compare.js"]) == expected


@pytest.mark.slow
def test_usage_lines_agree_in_every_language(project_directory, monkeypatch):
    names = list_runnable_names()
    monkeypatch.chdir(project_directory)
    monkeypatch.syspath_prepend(project_directory)
    for name, expected in zip(
        names, collect_logs(project_directory, [f"./use_{name}.js" for name in names]), strict=True
    ):
        model, printed = get_model(name), []
        (project_directory / f"exported_{name}.py").write_text(export_model(model, "py"), encoding="utf-8")
        (project_directory / f"{name}.npz").write_bytes(model.to_bytes())
        exec(format_export_usage(model, "py", f"exported_{name}"), {"print": printed.append})
        exec(format_file_usage(model, f"{name}.npz"), {"print": printed.append})
        # The model samples with numpy's generator, and the exports with their own.
        for actual in printed[:1] if model.kind in ("chance", "write") else printed:
            if model.kind == "forecast":
                assert actual == [pytest.approx(period) for period in expected], name
            else:
                assert actual == (expected if model.kind == "tetris" else pytest.approx(expected)), name


def test_unsafe_names_and_labels_stay_text(tmp_path):
    model = get_model("unsafe_tree")
    (tmp_path / "model.mts").write_text(model.export("ts"), encoding="utf-8")
    (tmp_path / "use.mjs").write_text('import { CLASSES } from "./model.mts"; console.log(CLASSES);')
    assert collect_logs(tmp_path, ["./use.mjs"]) == [list(model.classes)]
    assert set(UNSAFE_TEXTS[:4]) <= set(model.classes)


@pytest.mark.parametrize("language", ["js", "ts", "py"])
def test_header_names_target_columns_and_stored_score(language):
    result = glassbead.classify(model="linear")
    source = load_model(result.trained.to_bytes()).export(language)
    header = source[: source.index("Exported by glassbead.")]
    assert "Predicts review with a linear model" in header
    assert "lines changed: number" in header
    assert f"Score: {result.accuracy:.1%} accuracy on {result.test_rows} held-out rows" in header
    assert "Score:" not in get_model("sample_learner_v1").export(language)


@pytest.mark.parametrize(
    ("name", "expected"),
    [("line", "RMS error 1.338 on 4 held-out rows"), ("forecast", "in backtests"), ("maze", "goal in 100%")],
)
def test_header_has_score(name, expected):
    assert expected in get_model(name).export("ts").partition("*/")[0]


def test_conversion_leaves_strings_comments_and_regexes_unchanged():
    source = 'const a = b[0] + "c[0]" + /d[0]/.source + (e[0] ?? [1]); // f[0]\ng[0] = h / i[0] / 2;'
    expected = 'const a = b[0]! + "c[0]" + /d[0]/.source + (e[0] ?? [1]); // f[0]\ng[0] = h / i[0]! / 2;'
    assert convert_to_typescript(source, exports_types=False) == expected


def test_declarations_that_only_unused_code_references_are_removed():
    source = 'const a = 1;\n/** B. */\nconst b = a;\nconst c = "b";\nexport const d = c;'
    assert finalise_module(source, {}) == 'const c = "b";\nexport const d = c;'
