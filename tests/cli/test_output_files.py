"""No output destroys an input, another output or a file that glassbead did not write."""

import os
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import glassbead
from glassbead.cli import main
from glassbead.serialization import output_files

TABLE = "x,z,y\n1,0,3\n2,5,5\n3,1,7\n4,2,9\n5,9,11\n"
OBJECTIVE = "def cost(x=range(5)):\n    return (x - 3) ** 2\n"
FIT = ["fit", "a.csv", "--model", "linear"]


@pytest.fixture(autouse=True)
def input_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a.csv").write_text(TABLE)
    Path("job.py").write_text(OBJECTIVE)


@pytest.mark.parametrize("flag", ["--save", "--numbers", "--checkpoint"])
@pytest.mark.parametrize("path", ["job.py", "./job.py", "symlink", "hardlink"])
def test_input_is_never_overwritten(flag, path, capsys):
    os.symlink("job.py", "symlink")
    os.link("job.py", "hardlink")
    assert main(["optimise", "job.py", flag, path, "--force"]) == 2
    assert "it is also the input" in capsys.readouterr().err
    assert Path("job.py").read_text() == OBJECTIVE


@pytest.mark.parametrize(
    "flags", [("--save", "--numbers"), ("--save", "--checkpoint"), ("--checkpoint", "--numbers")]
)
def test_two_outputs_cannot_share_a_path(flags, capsys):
    assert main(["optimise", "job.py", flags[0], "out", flags[1], "./out", "--force"]) == 2
    assert "it is also the file for" in capsys.readouterr().err
    assert not Path("out").exists()


@pytest.mark.parametrize("flag", ["--save", "--numbers", "--checkpoint"])
@pytest.mark.parametrize("content", [b"my novel", b"\xef\xbb\xbfname,age\nx,3\n", b"\xef\xbb\xbfa,b\r\n"])
def test_foreign_file_is_replaced_only_with_force(flag, content, capsys):
    Path("out").write_bytes(content)
    assert main(["optimise", "job.py", flag, "out"]) == 2
    assert "--force" in capsys.readouterr().err
    assert Path("out").read_bytes() == content
    assert main(["optimise", "job.py", flag, "out", "--force"]) == 0
    assert Path("out").read_bytes() != content
    assert main(["optimise", "job.py", flag, "out"]) == 0


def test_output_of_another_kind_is_not_replaced():
    assert main(["optimise", "job.py", "--save", "model", "--checkpoint", "checkpoint"]) == 0
    for arguments in (["--save", "checkpoint"], ["--checkpoint", "model"], ["--numbers", "model"]):
        assert main(["optimise", "job.py", *arguments]) == 2


def test_numbers_are_replaced_after_a_change_of_columns():
    assert main([*FIT, "--numbers", "out.csv"]) == 0
    assert main([*FIT, "--x", "x", "--numbers", "out.csv"]) == 0
    assert ",z," not in Path("out.csv").read_text()


def test_python_save_protects_inputs_and_foreign_files():
    result = glassbead.fit("a.csv")
    with pytest.raises(glassbead.InputError, match="also the input"):
        result.save("a.csv", force=True)
    with pytest.raises(glassbead.InputError, match="force=True"):
        result.trained.save("job.py")
    result.save("job.py", force=True)
    assert glassbead.load("job.py").predict({"x": 6, "z": 0}) == pytest.approx(13)


def test_replacement_keeps_permissions_and_symlinks_and_is_synced(monkeypatch):
    synced_descriptors = []
    monkeypatch.setattr(os, "fsync", synced_descriptors.append)
    Path("model").touch(0o600)
    os.symlink("model", "link")
    assert main([*FIT, "--save", "link"]) == 0
    assert stat.S_IMODE(os.stat("model").st_mode) == 0o600
    assert Path("link").is_symlink() and output_files.is_model_file("model")
    assert len(synced_descriptors) == 2  # the file and its directory


def test_numbers_go_to_a_named_pipe_or_standard_output(capfd):
    os.mkfifo("pipe")
    received = []
    reader = threading.Thread(target=lambda: received.append(Path("pipe").read_text()), daemon=True)
    reader.start()
    assert main([*FIT, "--numbers", "pipe"]) == 0
    reader.join(10)
    capfd.readouterr()
    assert main([*FIT, "--numbers", "-"]) == 0
    assert [capfd.readouterr().out] == received
    assert Path("pipe").is_fifo() and not Path("-").exists()


@pytest.mark.parametrize(("signal_count", "exit_status", "new_files"), [(1, 0, {"model"}), (2, 130, set())])
def test_signal_during_a_save_leaves_no_partial_file(signal_count, exit_status, new_files, monkeypatch):
    signals = [signal.SIGINT] * signal_count

    def interrupt_sync(_):
        while signals:
            signal.raise_signal(signals.pop())

    monkeypatch.setattr(os, "fsync", interrupt_sync)
    assert main([*FIT, "--save", "model"]) == exit_status
    assert set(os.listdir()) == {"a.csv", "job.py"} | new_files


@pytest.mark.parametrize("arguments", [["maze"], ["chance"], ["write"], ["fit", "--method", "descent"]])
def test_checkpoint_is_rejected_by_a_task_that_keeps_none(arguments, capsys):
    assert main([*arguments, "--checkpoint", "out"]) == 2
    assert "keeps no checkpoint" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("command_line", "expected_message"),
    [
        ("table a.csv --csv >/dev/full", "No space left"),
        ("fit a.csv >/dev/full", "No space left"),
        ("fit a.csv --json >&-", "Standard output is closed"),
        ("fit - <&-", "Standard input is closed"),
        ("fit - --save a.csv --force <a.csv", "also standard input"),
        ("fit a.csv --numbers out >out", "also standard output"),
    ],
)
def test_unusable_standard_stream_gives_a_message(command_line, expected_message):
    process = subprocess.run(
        ["bash", "-c", f'"$0" -m glassbead {command_line}', sys.executable], capture_output=True, text=True
    )
    assert process.returncode == 2
    assert expected_message in process.stderr and "Traceback" not in process.stderr
