from random import Random

import pytest

from glassbead.errors import InputError
from glassbead.inputs.file import File
from glassbead.inputs.maze import parse_maze, read_maze

LAYOUT = ["S...#", ".#O..", "#...G"]
LAYOUT_TEXT = "\n".join(LAYOUT)


def format_delimited(delimiter):
    return "\n".join(map(delimiter.join, LAYOUT))


@pytest.mark.parametrize(
    "text",
    [
        LAYOUT_TEXT.lower(),
        LAYOUT_TEXT.replace("\n", "\r\n") + "\r\n",
        LAYOUT_TEXT.replace("\n", "\r"),
        LAYOUT_TEXT.replace("\n", "\n\n"),
        "\n  " + LAYOUT_TEXT.replace("\n", " \t\n    ") + "\n\n",
        LAYOUT_TEXT.replace("...", "…"),
        LAYOUT_TEXT.replace(".", "F").replace("O", "H"),
        *map(format_delimited, [" ", ",", ", ", ";", "\t", " | ", "\xa0"]),
        format_delimited(",").replace("\n", ",,\n") + ",,\n,,,,,,\n",
        "\n".join(",".join(f'"{cell}"' for cell in row) for row in LAYOUT),
    ],
)
def test_parse_maze_accepts_format_variants(text):
    assert parse_maze(text) == (LAYOUT, [])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_read_maze_decodes_and_skips_comment_lines(encoding):
    text = f"Labyrinthe d'été\n# drawn by hand\n\n{LAYOUT_TEXT}\nThe end"
    rows, notes = read_maze(File("maze.txt", text.encode(encoding)))
    assert rows == LAYOUT
    assert [note.split()[1] for note in notes] == ["1", "2", "7"]


@pytest.mark.parametrize("text", [LAYOUT_TEXT.replace(".", " "), format_delimited(",").replace(".", "")])
def test_parse_maze_reads_blank_cells_as_floor_with_note(text):
    assert parse_maze(text) == (LAYOUT, ["Blank cells were read as floor."])


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("", "contains no maze"),
        ("name,age\nAda,36", "contains no maze"),
        ("..X.\nS..G", "'X' in line 1, cell 3"),
        ("S.0G", "O .the letter."),
        ("S..\n.G", "3 cells in line 1 but 2 in line 2"),
        ("S,..,G\n.,.,.", "4 cells in line 1 but 3 in line 2"),
        ("...G", "no starts"),
        ("S.SG", "2 starts"),
        ("S...", "no goal"),
        ("S" + "." * 200 + "G", "limit of 200 by 200"),
        ("S\nG\n" + ".\n" * 199, "limit of 200 by 200"),
        ("words\n" * 20_000, "limit of 200 by 200"),
    ],
    ids=range(12),
)
def test_parse_maze_rejects_invalid_text(text, expected_message):
    with pytest.raises(InputError, match=expected_message):
        parse_maze(text)


def test_mutated_text_parses_to_valid_layout_or_raises_input_error():
    rng, parsed_count = Random(0), 0
    for _ in range(3000):
        characters = list(format_delimited(rng.choice(["", " ", ","])))
        for _ in range(rng.randint(1, 3)):
            characters[rng.randrange(len(characters))] = rng.choice(["", *'SG#O. ,;\t\n"xß\0'])
        try:
            rows, _ = parse_maze("".join(characters))
        except InputError:
            continue
        parsed_count += 1
        assert len(set(map(len, rows))) == 1 and set("".join(rows)) <= set("SG#O.")
        assert parse_maze("\n".join(rows)).rows == rows
    assert parsed_count > 100
