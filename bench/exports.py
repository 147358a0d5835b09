"""The time of one call of each exported model. `python -m bench.exports` prints every model's figures."""

import json
import random
import statistics
import subprocess
import sys

import numpy as np

import glassbead
from bench.measure import Measurement, get_temporary_path
from glassbead.export import export_model
from glassbead.export.images_onnx import build_onnx_file

CALL_COUNT = 200
#: Each prints the milliseconds of the import, and then of each call.
TIMER_SCRIPTS = {
    "js": """
        import { readFileSync } from "node:fs";
        import { pathToFileURL } from "node:url";
        const [path, name, calls] = JSON.parse(readFileSync(0, "utf8"));
        const times = [performance.now()];
        const module = await import(pathToFileURL(path));
        times.push(performance.now());
        for (const values of calls) {
            module[name](...values);
            times.push(performance.now());
        }
        console.log(JSON.stringify(times.slice(1).map((time, index) => time - times[index])));
    """,
    "py": """if True:
        import itertools, json, runpy, sys, time
        path, name, calls = json.load(sys.stdin)
        times = [time.perf_counter()]
        function = runpy.run_path(path)[name]
        times.append(time.perf_counter())
        for values in calls:
            function(*values)
            times.append(time.perf_counter())
        print(json.dumps([1000 * (end - start) for start, end in itertools.pairwise(times)]))
    """,
}
INTERPRETERS = {"js": ["node", "--input-type=module", "-e"], "py": [sys.executable, "-c"]}
SMALL_GROUP = "the slowest small model"


def generate_records(row_count, column_count, class_count):
    """Return made-up rows of numbers, a category and a date, whose "label" and "amount" depend on them."""
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=(row_count, column_count)).round(3)
    scores = np.sin(numbers) @ rng.normal(size=(column_count, class_count))
    return [
        {
            **{f"x{index}": value for index, value in enumerate(values)},
            "town": f"town {rng.integers(40)}",
            "day": str(np.datetime64("2024-01-01") + rng.integers(700)),
            "label": f"class {row_scores.argmax()}",
            "amount": float(row_scores[0]),
        }
        for values, row_scores in zip(numbers.tolist(), scores, strict=True)
    ]


def create_table_case(train, records, target, **settings):
    inputs = [name for name in records[0] if name not in ("label", "amount")]
    settings = settings if "formula" in settings else {"x": inputs, **settings}
    model = train(records, y=target, split="random", **settings).trained
    return model, "predict", [[{name: record[name] for name in inputs}] for record in records[:CALL_COUNT]]


def create_text_case(text_count, words_only):
    """Return a classifier that tells the sentences of two of Write's examples apart."""
    records = [
        {"text": item["text"], "label": example}
        for example in ("speeches", "sonnets")
        for item in glassbead.write(example=example, count=text_count).texts
    ]
    case = create_table_case(glassbead.classify, records, "label", model="linear", words_only=words_only)
    assert bool(case[0].embedded_column_names) != words_only, "cross-validation did not select the encoder"
    return case


def create_tetris_case(filled_row_count):
    """Return the positions of games that start with `filled_row_count` rows which each have one gap."""
    bot, rng, calls = glassbead.load("tetris"), random.Random(0), []
    while len(calls) < CALL_COUNT:
        gaps = [rng.randrange(10) for _ in range(filled_row_count)]
        board = [[0] * 10] * (20 - filled_row_count) + [[int(x != gap) for x in range(10)] for gap in gaps]
        for piece in rng.choices("IOTSZJL", k=10 if filled_row_count else CALL_COUNT):
            calls.append([board, piece])
            board = (bot.choose(board, piece) or {"board": board})["board"]
    return bot, "choose", calls


def create_write_case(**settings):
    return glassbead.write(**settings).trained, "generate", [[{"seed": seed}] for seed in range(CALL_COUNT)]


def iterate_cases():
    """Yield each model's row in the table, its own name, and its model, function and arguments."""
    usual, large = generate_records(1000, 8, 3), generate_records(4000, 50, 5)
    observations = np.random.default_rng(0).normal(size=(CALL_COUNT, 1, 8)).tolist()
    agent = glassbead.agent(example="puck.py", steps=1, episode_steps=20).trained
    small_cases = {
        "linear": create_table_case(glassbead.fit, usual, "amount", model="linear"),
        "formula": create_table_case(glassbead.fit, usual, "amount", formula="a*sin(x0)+b*x1"),
        **{
            f"{model} classifier": create_table_case(glassbead.classify, usual, "label", model=model)
            for model in ("linear", "tree", "boosting", "network")
        },
        "forecast": (glassbead.forecast().trained, "forecast", [[12]] * CALL_COUNT),
        "chance": (glassbead.chance(example="weather").trained, "draw", [[]] * CALL_COUNT),
        "maze": (glassbead.maze().trained, "predict", [[0, 0]] * CALL_COUNT),
        "lander": (glassbead.load("lander"), "predict", observations),
        "agent": (agent, "predict", [[row[: agent.interface.observation_length]] for (row,) in observations]),
    }
    for name, case in small_cases.items():
        yield SMALL_GROUP, name, case
    large_cases = {
        "boosting, 1,000 trees on 52 columns": lambda: create_table_case(
            glassbead.classify, large, "label", model="boosting", rounds=1000, depth=6
        ),
        "network, 256 × 256 neurons": lambda: create_table_case(
            glassbead.classify, large[:500], "label", model="network", layers="256,256", rounds=3
        ),
    }
    for name, create_case in large_cases.items():
        yield name, name, create_case()
    yield "a text classifier", "text, with the encoder", create_text_case(150, words_only=False)
    yield "a text classifier", "text, words only", create_text_case(1000, words_only=True)
    yield SMALL_GROUP, "Tetris, a low stack", create_tetris_case(0)
    yield "Tetris, looking ahead", "Tetris, a high stack", create_tetris_case(12)
    yield "Write, one text", "Write, speeches", create_write_case()
    yield "Write, one text at order 4", "Write, speeches at order 4", create_write_case(order=4)
    yield SMALL_GROUP, "Write, names", create_write_case(example="names")


def time_calls(language, model, function_name, calls):
    """Return the milliseconds of the import in a new process, of the first call, and of the later calls."""
    path = get_temporary_path("exported.mjs" if language == "js" else "exported.py")
    path.write_text(export_model(model, language), encoding="utf-8")
    request = json.dumps([str(path), function_name, calls])
    output = subprocess.check_output(
        [*INTERPRETERS[language], TIMER_SCRIPTS[language]], input=request, text=True
    )
    import_time, first_time, *later_times = json.loads(output)
    return import_time, first_time, later_times


def run_timings():
    """Each export is imported in a new process, and called 200 times on different inputs. A row gives the
    mean call, with the first call and the slowest later one; a frame at 60 Hz lasts 16.7 ms. The small models
    are Fit's and Classify's on 10 columns, Forecast, Chance, Maze, Lander, Agent, names and Tetris on a low stack."""
    timings = {}
    for group, _, case in iterate_cases():
        for language in INTERPRETERS:
            _, first_time, later_times = time_calls(language, *case)
            figures = statistics.fmean(later_times), first_time, max(later_times)
            timings[group, language] = tuple(
                map(max, timings.get((group, language), figures), figures, strict=True)
            )
    for (group, language), (mean_time, first_time, max_time) in timings.items():
        description = f"{group} (first call {first_time:.1f} ms, slowest {max_time:.1f} ms)"
        yield Measurement(
            description, "Node" if language == "js" else "Python", mean_time, "ms", target="under 2"
        )
    _, first_time, later_times = time_image_calls()
    description = f"Images, a photo of 640 × 480 (first call {first_time:.0f} ms)"
    yield Measurement(description, "Python", statistics.fmean(later_times), "ms")


def time_image_calls():
    """Time the Python export of Images. That in JavaScript needs a browser, and returns a promise."""
    from PIL import Image

    model, photo_path = glassbead.images().trained, get_temporary_path("photo.png")
    get_temporary_path("model.onnx").write_bytes(build_onnx_file(model))
    Image.new("RGB", (640, 480), "teal").save(photo_path)
    return time_calls("py", model, "predict", [[str(photo_path)]] * 10)


def print_every_case():
    print(f"{'ms':44}import   first  median    mean     max")
    for _, name, case in iterate_cases():
        for language in INTERPRETERS:
            import_time, first_time, times = time_calls(language, *case)
            figures = import_time, first_time, statistics.median(times), statistics.fmean(times), max(times)
            print(f"{name:38}{language:4}" + "".join(f"{figure:8.2f}" for figure in figures), flush=True)


if __name__ == "__main__":
    print_every_case()
