"""The labs that the home page offers for a dropped file."""

import json
from pathlib import Path

import pytest

from glassbead import labs
from glassbead.host.request_handlers import rank_labs
from glassbead.inputs.examples import load_example
from glassbead.inputs.file import File
from tests.forecast_support import MONTHS, create_csv, create_values

NUMBERS_CSV = "week,height\n" + "".join(f"{week},{3 * week + 20}\n" for week in range(1, 31))
LABELS_CSV = "weight,pet\n" + "".join(f"{index % 7},{['hen', 'cat'][index % 2]}\n" for index in range(40))


def list_accepting_labs(extension):
    return [
        name
        for name in labs.LAB_SUMMARIES
        if any(extension in file_input.extensions for file_input in labs.load_lab(name).file_inputs)
    ]


def rank_accepting_labs(file_name, content):
    file = File(file_name, content.encode() if isinstance(content, str) else content)
    return rank_labs(list_accepting_labs(Path(file_name).suffix), file)


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("growth.csv", NUMBERS_CSV, ["fit", "optimise", "classify", "forecast", "chance"]),
        ("words.csv", "sky,mood\n" + "sun,up\nrain,down\n" * 9, ["classify", "chance"]),
        ("weather.txt", "sun\nsun\nrain\n" * 9, ["write", "chance"]),
        ("map.txt", "S..#\n.#..\n..OG\n", ["maze"]),
        ("game.js", "export class Game {}\n", ["agent"]),
        ("job.py", "def cost(x=(0, 9)):\n    return abs(x - 2)\n", ["optimise"]),
        ("both.py", "class Game: ...\ndef cost(x=(0, 9)): ...\n", ["optimise", "agent"]),
        ("empty.csv", "", ["fit"]),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_only_suitable_labs_are_offered(file_name, content, expected):
    assert rank_accepting_labs(file_name, content) == expected


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("pets.csv", LABELS_CSV, "classify"),
        ("sales.csv", create_csv("month,sold", MONTHS, create_values(48)), "forecast"),
    ],
    ids=["labels", "series"],
)
def test_likeliest_lab_is_first(file_name, content, expected):
    assert rank_accepting_labs(file_name, content)[0] == expected


@pytest.mark.parametrize("file_name", ["sonnets.txt", "speeches.txt", "names.txt"])
def test_text_without_repeated_lines_suits_only_write(file_name):
    assert rank_accepting_labs(file_name, load_example(file_name).data[:20_000]) == ["write"]


@pytest.mark.parametrize("lab_name", ["tetris", "lander", "agent"])
def test_model_file_suits_only_its_own_lab(lab_name):
    content = (Path(__file__).parents[1] / f"samples/{lab_name}-v1.npz").read_bytes()
    assert rank_accepting_labs("model.npz", content) == [lab_name]


def test_manifest_declares_the_same_readable_types_for_launching_and_sharing():
    manifest = json.loads((Path(__file__).parents[2] / "manifest.json").read_text())
    extensions_by_type = manifest["file_handlers"][0]["accept"]
    extensions = {extension for extensions in extensions_by_type.values() for extension in extensions}
    assert set(manifest["share_target"]["params"]["files"][0]["accept"]) == {*extensions_by_type, *extensions}
    assert all(map(list_accepting_labs, extensions))
