from pathlib import Path

import pytest

import glassbead
from glassbead.cli import main


@pytest.mark.parametrize("language", ["js", "ts", "py"])
def test_output_replaces_only_an_earlier_export(language, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert main(["fit", "--save", "line.npz"]) == 0
    path = Path(f"model.{language}")
    command = ["export", "line.npz", "--to", language, "--output"]
    path.write_text("/** Mine. */")
    for output, message in [(str(path), "is not an export"), ("line.npz", "it is also the model file")]:
        assert main([*command, output]) == 2
        assert message in capsys.readouterr().err
    assert main([*command, str(path), "--force"]) == main([*command, str(path)]) == 0
    assert path.read_text(encoding="utf-8") == glassbead.fit().export(language)


def test_output_suffix_must_match_language(tmp_path, capsys):
    assert main(["export", "tetris", "--to", "js", "--output", str(tmp_path / "bot.ts")]) == 2
    assert "Export to ts" in capsys.readouterr().err
