"""Objective functions and helpers that the tests of Optimise share."""

SHOT_SOURCE = """\
def cost(angle=(0, 90), gear=range(1, 6), shell=["light", "heavy"]):
    print("trying", angle)
    return (angle - 31) ** 2 + abs(gear - 4) + (shell == "light")
"""


def compute_quadratic(x=(-5, 5), y=(-5, 5)):
    return (x - 1) ** 2 + 3 * (y + 2) ** 2


def write_script(directory, source):
    path = directory / "job.py"
    path.write_text(source)
    return path


def run_until_done(task):
    while not task.done:
        task.step()
    return task
