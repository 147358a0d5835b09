"""The command: the same labs in a terminal."""

import atexit
import errno
import gc
import os
import sys
from collections.abc import Sequence

from glassbead import __version__
from glassbead.cli.commands import UTILITY_SUMMARIES
from glassbead.errors import InputError
from glassbead.labs import LAB_SUMMARIES

EXIT_BAD_INPUT = 2
EXIT_INTERRUPTED = 130
OUTPUT_ERROR_NUMBERS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EIO, errno.EBADF)


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # running as the program: avoid garbage collection during imports and at exit
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    name, *command_arguments = (sys.argv[1:] if arguments is None else arguments) or ["--help"]
    _reserve_standard_streams()
    try:
        if sys.stdout is None:
            raise InputError("Standard output is closed. Redirect it to a file, or to the null device.")
        if name in ("-h", "--help", "help"):
            print(format_overview())
        elif name == "--version":
            print(f"glassbead {__version__}")
        elif name in LAB_SUMMARIES:
            from glassbead.cli.lab_command import run_lab_command

            run_lab_command(name, command_arguments)
        elif name in UTILITY_SUMMARIES:
            from glassbead.cli.utility_commands import HANDLERS

            HANDLERS[name](command_arguments)
        else:
            raise InputError(
                f"There is no command called {name!r}. There are: {', '.join(LAB_SUMMARIES | UTILITY_SUMMARIES)}."
            )
        sys.stdout.flush()
    except InputError as error:
        from glassbead.cli.flags import format_error

        print(format_error(error), file=sys.stderr)
        return EXIT_BAD_INPUT
    except MemoryError:
        print("glassbead: There is not enough memory for this. Use a smaller input.", file=sys.stderr)
        return EXIT_BAD_INPUT
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except BrokenPipeError:  # the consumer, such as `head`, closed the pipe
        _discard_standard_output()
    except OSError as error:
        if error.errno not in OUTPUT_ERROR_NUMBERS:
            raise
        _discard_standard_output()
        print(f"glassbead: Cannot write the output: {error.strerror}. Send it elsewhere.", file=sys.stderr)
        return EXIT_BAD_INPUT
    return 0


def _reserve_standard_streams() -> None:
    """Open the null device on any closed standard descriptor, so that no other file gets its number."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        pass
    os.close(descriptor)
    sys.stderr = sys.stderr or open(2, "w", closefd=False)  # noqa: SIM115


def _discard_standard_output() -> None:
    """Prevent a second error when the interpreter flushes standard output at exit."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def format_overview() -> str:
    def format_commands(commands: dict[str, str]) -> str:
        return "\n".join(f"  {name:<10}{summary}" for name, summary in commands.items())

    return (
        "usage: glassbead COMMAND [FILE] [options]\n\n"
        f"Labs (without a file, each runs its worked example):\n{format_commands(LAB_SUMMARIES)}\n\n"
        f"Tools:\n{format_commands(UTILITY_SUMMARIES)}\n\n"
        "`glassbead COMMAND --help` lists a command's options."
    )
