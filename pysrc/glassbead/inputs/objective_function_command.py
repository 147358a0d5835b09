"""A program as an objective function: its arguments hold the parameters, and it prints the cost."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from itertools import takewhile
from typing import IO, Any

from glassbead.errors import InputError
from glassbead.inputs.child_process import kill_process, start_process
from glassbead.inputs.objective_function_call import CallError

MAX_OUTPUT_BYTES = 65_536  # of the end of each stream
MAX_ERROR_LINES = 15
PLACEHOLDER_PATTERN = re.compile(r"\{([^{}]+)\}")
SHELL_OPERATOR_PATTERN = re.compile(r"\|\|?|&&?|;|<|\d?>>?(&\d|/.*)?")
ASSIGNMENT_PATTERN = re.compile(r"[A-Za-z_]\w*=")
ESCAPE_SEQUENCE_PATTERN = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
# A number may end in a unit (12ms), but is not the end of a word (x86) or part of a version (1.2.3).
NUMBER_PATTERN = re.compile(
    r"(?<![\w.])[-+]?(?:(?>(?:(?<!\d,)[1-9]\d{0,2}(?:,\d{3})+(?!,?\d)|\d+)(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?(?!\.\d)"
    r"|(?:nan|inf|infinity)\b)",
    re.IGNORECASE,
)


class CommandFunction:
    """Runs `command` with each {name} replaced by that parameter's value. Several threads may call it.

    The command is split into arguments before the replacement, and no shell reads it. Leading
    NAME=VALUE arguments set environment variables.
    """

    def __init__(self, command: str, names: Sequence[str], timeout_seconds: float) -> None:
        self.source = command
        self.names = names
        self.timeout_seconds = timeout_seconds
        self.arguments = _split_command(command)
        _check_placeholders(self.arguments, names)
        self._processes: set[Any] = set()
        self._is_closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return CommandFunction, (self.source, self.names, self.timeout_seconds)

    def __call__(self, /, **parameters: Any) -> float:
        from subprocess import DEVNULL, TimeoutExpired
        from tempfile import TemporaryFile

        arguments = [
            PLACEHOLDER_PATTERN.sub(lambda match: str(parameters.get(match[1], match[0])), argument)
            for argument in self.arguments
        ]
        program_index = _find_program_index(self.arguments)
        environment = os.environ | dict(argument.split("=", 1) for argument in arguments[:program_index])
        # Unlike a pipe, a file cannot fill up, nor be held open by a background process.
        with TemporaryFile() as output_file, TemporaryFile() as error_file:
            try:
                process = start_process(
                    arguments[program_index:],
                    env=environment,
                    stdin=DEVNULL,
                    stdout=output_file,
                    stderr=error_file,
                )
            except OSError as error:
                raise CallError(f"{arguments[program_index]} could not start: {error.strerror}.") from error
            try:
                self._processes.add(process)
                exit_status = process.wait(0 if self._is_closed else self.timeout_seconds)
                failure = f"exited with status {exit_status}" if exit_status else ""
            except TimeoutExpired:
                failure = f"exceeded the timeout of {self.timeout_seconds:g} seconds"
            finally:
                self._processes.discard(process)
                kill_process(process)
            output = _read_tail(output_file)
            if not failure and (cost := find_last_number(output)) is not None:
                return cost
            lines = (_read_tail(error_file).strip() or output.strip()).splitlines()[-MAX_ERROR_LINES:]
        summary = f"`{shlex.join(arguments)[:500]}` {failure or 'printed no number on standard output'}"
        raise CallError("\n    ".join([summary + (":" if lines else "."), *(line[:300] for line in lines)]))

    def close(self) -> None:
        """Kill the calls that are in progress."""
        self._is_closed = True
        for process in self._processes.copy():
            kill_process(process)


def find_last_number(text: str) -> float | None:
    numbers = NUMBER_PATTERN.findall(text)
    return float(numbers[-1].replace(",", "")) if numbers else None


def _read_tail(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_OUTPUT_BYTES))
    return ESCAPE_SEQUENCE_PATTERN.sub("", file.read().decode(errors="replace"))


def _split_command(command: str) -> list[str]:
    from shutil import which

    try:  # On Windows, a backslash separates directories.
        arguments = shlex.split(command.replace("\\", "\\\\") if sys.platform == "win32" else command)
    except ValueError as error:
        raise InputError(f"command cannot be split into arguments: {error}. Check its quotes.") from error
    program_index = _find_program_index(arguments)
    if program_index == len(arguments):
        raise InputError("command names no program. Give a program and its arguments.")
    unquoted_words = re.sub(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", "_", command).split()
    if operator := next(filter(SHELL_OPERATOR_PATTERN.fullmatch, unquoted_words), None):
        raise InputError(f"command contains {operator}, but no shell runs it. Put the steps in a script.")
    program = arguments[program_index]
    if "{" not in program and not which(program):
        advice = "For a script, start with its interpreter, as in 'node bench.js {size}'."
        if which(os.path.join(".", program)):
            advice = f"For the file in this directory, write ./{program}."
        raise InputError(f"The program {program!r} is not on PATH, or is not executable. {advice}")
    return arguments


def _find_program_index(arguments: Sequence[str]) -> int:
    """Return the number of leading NAME=VALUE arguments."""
    return len(list(takewhile(ASSIGNMENT_PATTERN.match, arguments)))


def _check_placeholders(arguments: Sequence[str], names: Sequence[str]) -> None:
    used_names = {name for argument in arguments for name in PLACEHOLDER_PATTERN.findall(argument)}
    for name in names:
        if name not in used_names:
            raise InputError(
                f"{name} has a range, but command has no {{{name}}}. Add it where the value goes."
            )
    for argument in arguments:  # Other braces may be the program's own syntax.
        if (match := re.fullmatch(r"(?:[-\w]*=)?\{(\w+)\}", argument)) and match[1] not in names:
            raise InputError(f"command has {{{match[1]}}}, but space has no range for {match[1]}. Add one.")
