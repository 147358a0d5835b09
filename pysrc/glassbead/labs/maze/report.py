"""The solvers' results as text and metrics."""

from collections.abc import Mapping

from glassbead.engines.reinforcement.maze import ACTION_NAMES, FLOOR, GOAL, PIT, Maze
from glassbead.engines.reinforcement.q_learning import QLearning
from glassbead.formatting import format_count, format_number, format_percent
from glassbead.tasks.maze.task import MazeTask, Solution, Solver, format_solver_progress
from glassbead.views import Metric, MetricRow, Paragraph, Span, View

METHOD_TITLES = {"bfs": "Breadth-first search", "value": "Value iteration", "q": "Q-learning"}
UNREACHABLE_MESSAGE = "The goal cannot be reached: walls or pits cut it off from the start."
MAX_SPACED_COLUMNS = 38  # a wider maze is printed with no spaces between cells


def build_summary(task: MazeTask) -> list[View]:
    """Return a metric for each solver, the interpretation, and the parser's notes."""
    solvers, solutions = task.state.solvers, task.get_final_solutions()
    metrics = [_build_metric(method, solver, solutions.get(method)) for method, solver in solvers.items()]
    views: list[View] = [MetricRow(metrics)]
    if task.shortest_path_length is None:
        views.append(Paragraph(UNREACHABLE_MESSAGE, "bad"))
    else:
        views += _compare_solutions(solvers, solutions, task.shortest_path_length)
    return views + [Paragraph(note, "quiet") for note in task.notes]


def format_maze(maze: Maze, path: list[int] | None) -> str:
    """Return the maze as text, with asterisks along `path`."""
    path_cells = set(path or ())
    characters = [
        "*" if cell_type == FLOOR and cell in path_cells else cell_type
        for cell, cell_type in enumerate(maze.cell_types)
    ]
    separator = " " if maze.column_count <= MAX_SPACED_COLUMNS else ""
    return "\n".join(map(separator.join, maze.split_rows(characters)))


def describe_last_update(agent: QLearning) -> list[str | Span]:
    """Return the latest Q-learning update, with its operands."""
    if (update := agent.last_update) is None:
        return ["Press Step to make one move."]
    maze = agent.maze
    row, column = maze.get_position(update.cell)
    if update.next_cell == update.cell:
        outcome = "bumped into a wall"
    else:
        terminal_outcomes = {GOAL: "reached the goal", PIT: "fell into a pit"}
        outcome = terminal_outcomes.get(maze.cell_types[update.next_cell], "moved on")
    if update.next_cell != maze.neighbours[update.cell][update.action]:
        outcome = f"slipped and {outcome}"
    discount, td_target, old_value = map(
        format_number, (maze.rewards.discount, update.td_target, update.old_value)
    )
    return [
        f"In row {row}, column {column} it tried ",
        Span(ACTION_NAMES[update.action], "strong"),
        f" ({'at random' if update.is_exploratory else 'its best guess'}).\nIt {outcome}.\n",
        Span("target = reward + discount × best value ahead\n", "quiet"),
        f"{format_number(update.reward)} + {discount} × {format_number(update.next_value)} = {td_target}\n",
        Span("new value = old + rate × (target − old)\n", "quiet"),
        f"{old_value} + {format_number(update.learning_rate)} × ({td_target} − {old_value}) = ",
        Span(format_number(update.new_value), "strong"),
    ]


def _build_metric(method: str, solver: Solver, solution: Solution | None) -> Metric:
    title = METHOD_TITLES[method]
    if solution is None:
        return Metric(title, "…", f"working: {format_solver_progress(solver)}", "quiet")
    if solution.path is None:
        return Metric(title, "No route", f"after {format_solver_progress(solver)}", "bad")
    note = f"scores {format_number(solution.evaluation.expected_return, 3)}"
    if solver.maze.slip_probability:
        note = f"arrives {_format_goal_probability(solution)} of the time, {note}"
    return Metric(title, format_count(len(solution.path) - 1, "move"), note)


def _format_goal_probability(solution: Solution) -> str:
    return format_percent(round(solution.evaluation.goal_probability, 6))


def _compare_solutions(
    solvers: Mapping[str, Solver], solutions: Mapping[str, Solution], shortest_length: int
) -> list[View]:
    """Compare the paths with each other and with the shortest, and give the cause of a suboptimal one."""
    search_solution, optimal_solution = solutions.get("bfs"), solutions.get("value")
    if optimal_solution and not optimal_solution.path:
        message = (
            "With these rewards and this discount, a pit or endless wandering pays as well as the goal does. "
            "Raise the goal's reward or the discount, or make a move cost a little."
        )
        return [Paragraph(message, "warn")]
    paragraphs: list[View] = []
    if (
        search_solution
        and optimal_solution
        and optimal_solution.evaluation.goal_probability > search_solution.evaluation.goal_probability + 0.005
    ):
        message = (
            f"Safe beats short: the shortest route arrives {_format_goal_probability(search_solution)} "
            f"of the time, value iteration's {_format_goal_probability(optimal_solution)}."
        )
        paragraphs.append(Paragraph(message))
    agent = solvers.get("q")
    if "q" in solutions and isinstance(agent, QLearning):
        paragraphs.append(_interpret_q_learning(agent, solutions["q"], optimal_solution, shortest_length))
    return paragraphs or [
        Paragraph(f"The shortest possible route is {format_count(shortest_length, 'move')}.")
    ]


def _interpret_q_learning(
    agent: QLearning, solution: Solution, optimal_solution: Solution | None, shortest_length: int
) -> Paragraph:
    shortest_text, diagnosis = format_count(shortest_length, "move"), _diagnose_q_learning(agent)
    if not solution.path:
        return Paragraph(
            f"Q-learning found no route, though there is one of {shortest_text}. {diagnosis}", "warn"
        )
    prefix = f"With no map, after {format_solver_progress(agent)}, Q-learning"
    if not agent.maze.slip_probability:
        if excess_length := len(solution.path) - 1 - shortest_length:
            excess_text = format_count(excess_length, "move")
            return Paragraph(
                f"{prefix} takes {excess_text} more than the shortest route. {diagnosis}", "warn"
            )
        return Paragraph(f"{prefix} found a route as short as any.", "good")
    if optimal_solution:
        baseline = f"the best possible is {format_number(optimal_solution.evaluation.expected_return, 3)}"
    else:
        baseline = f"the shortest route, which ignores the odds, is {shortest_text}"
    return Paragraph(
        f"{prefix} scores {format_number(solution.evaluation.expected_return, 3)} on average; {baseline}."
    )


def _diagnose_q_learning(agent: QLearning) -> str:
    """Return the likely cause of a suboptimal policy, and the setting to change."""
    if not agent.done:
        return "It was stopped early."
    if not agent.has_converged:
        return "It was still learning when its walks or moves ran out: allow it more."
    if agent.config.initial_q_value < agent.maze.rewards.goal:
        return "It settled for the first route that paid. Raise its exploration, or its starting value."
    return "With these rewards it sees no gain in doing better. Raise the discount, or a move's cost."
