"""The command's start-up, beside Python's with numpy."""

from bench.measure import compare_processes, get_temporary_path


def run_timings():
    table, job, text = (
        get_temporary_path("small.csv"),
        get_temporary_path("job.py"),
        get_temporary_path("small.txt"),
    )
    table.write_text(
        "x,z,y,kind\n" + "".join(f"{n},{n * 7 % 11},{3 * n + n % 4},{'ab'[n % 3 > 0]}\n" for n in range(40))
    )
    job.write_text("def cost(x=range(20)):\n    return (x - 7) ** 2\n")
    text.write_text("The cat sat on the mat. The dog sat on the cat. A bird sang on the roof.\n" * 20)
    for arguments in (
        ["--help"],
        ["fit", "--help"],
        ["table", table, "--json"],
        ["fit", table, "--json"],
        ["fit", table],
        ["classify", table, "--model", "linear", "--json"],
        ["optimise", job, "--json"],
        ["chance", "--weights", "a=1", "b=2", "--json"],
        ["write", text, "--json"],
        ["tetris", "play", "--pieces", 10, "--json"],
        ["maze", "--method", "bfs", "--json"],
        ["lander", "fly", "--episodes", 1, "--json"],
        ["export", "lander", "--to", "js"],
    ):
        description = "`" + " ".join(getattr(argument, "name", str(argument)) for argument in arguments) + "`"
        yield compare_processes(
            description, arguments, "`import numpy`", "import numpy", target="0.5×", repeats=9
        )
