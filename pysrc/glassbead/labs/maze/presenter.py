"""The Maze lab's frames, report and editing events."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from glassbead.engines.reinforcement.maze import ACTION_NAMES
from glassbead.engines.reinforcement.maze_planning import BreadthFirstSearch
from glassbead.engines.reinforcement.q_learning import QLearning
from glassbead.labs.base import Event, Presenter
from glassbead.labs.maze import editor
from glassbead.labs.maze.examples import CUSTOM_MAZE_DESCRIPTION, EXAMPLE_DESCRIPTIONS
from glassbead.labs.maze.report import METHOD_TITLES, build_summary, describe_last_update, format_maze
from glassbead.tasks.base import TaskInputs
from glassbead.tasks.maze.settings import MazeSettings
from glassbead.tasks.maze.task import MAX_TRANSITIONS_PER_STEP, MazeTask
from glassbead.views import BarList, Changes, Code, Download, Frame, Paragraph, Scene, View

if TYPE_CHECKING:
    from glassbead.labs.maze.charts import MazeRenderer

#: The model, cost and search of each method.
METHOD_SUMMARIES = {
    "bfs": ("a route", "its number of moves", "spread out one move at a time"),
    "value": ("a value for each cell", "reward forgone, weighed by the odds", "sweep until nothing changes"),
    "q": ("a table of four values a cell", "the surprise after each move", "trial and error"),
}
METHOD_CAPTIONS = {
    "bfs": "Follows a rule; needs the map.",
    "value": "Exact; needs the odds.",
    "q": "Needs only experience.",
}
MAX_INITIAL_STEPS = 7  # taken before the first frame, so that no solver's scene is empty


def create_interactive_task(settings: MazeSettings, inputs: TaskInputs) -> MazeTask:
    """Return a task that makes one Q-learning update per step, and has taken its initial steps."""
    task = MazeTask(settings, inputs, transitions_per_step=1)
    for _ in range(min(MAX_INITIAL_STEPS, (task.shortest_path_length or 0) // 2)):
        task.step()
    return task


class MazePresenter(Presenter[MazeTask]):
    needs_every_move = True

    def __init__(self, task: MazeTask) -> None:
        super().__init__(task)
        self._stroke: tuple[int, str] | None = None  # the stroke's latest cell, and the cell type it writes
        self._inspected_cell: int | None = None
        self._toolbar = editor.build_toolbar(task.settings.brush)
        self._attach_task(task)

    def _attach_task(self, task: MazeTask) -> None:
        self.task, self.autorun = task, True
        self._renderer: MazeRenderer | None = None
        self._scene_cache: dict[str, tuple[object, Scene]] = {}
        self._chart_cache: tuple[int, View] | None = None

    @property
    def steps_per_second(self) -> float | None:  # type: ignore[override]
        """Slow at first and then increasing, because Q-learning takes thousands of steps."""
        state = self.task.state
        return None if state.transitions_per_step > 1 else 6 + state.step_count / 4

    def render_frame(self) -> Frame:
        task, settings = self.task, self.task.settings
        main_views: list[View] = [self._toolbar, *map(self._get_scene, task.state.solvers)]
        if isinstance(agent := task.state.solvers.get("q"), QLearning):
            main_views.append(
                Paragraph(describe_last_update(agent), title="Q-learning's latest update", span=6)
            )
            main_views.append(self._get_episode_chart(agent))
        main_views += self._build_inspection_views()
        is_custom_maze = settings.painted or task.inputs.get_file()
        return Frame(
            CUSTOM_MAZE_DESCRIPTION if is_custom_maze else EXAMPLE_DESCRIPTIONS[settings.example],
            METHOD_SUMMARIES.get(settings.method, METHOD_SUMMARIES["q"]),
            main_views,
            build_summary(task),
            [Download("Save the maze as text", "maze.txt")],
            task.get_status(),
        )

    def build_report(self) -> Sequence[View]:
        task, method = self.task, self.task.primary_method
        maze_text = format_maze(task.maze, task.get_solution(method).path)
        return [Code(maze_text, title=METHOD_TITLES[method]), *build_summary(task)]

    def build_download(self, file_name: str) -> bytes:
        return "".join(row + "\n" for row in self.task.maze.layout).encode()

    def handle_event(self, event: Event) -> Changes | None:
        if event.kind == "action":
            self.task.state.transitions_per_step = MAX_TRANSITIONS_PER_STEP
            self.autorun = True
        elif event.kind == "up":
            self._stroke = None
        elif event.kind in ("down", "move"):
            return self._handle_pointer(event)
        return None

    def on_settings_changed(self, names: Collection[str]) -> None:
        self._toolbar = editor.build_toolbar(self.task.settings.brush)
        self._inspected_cell = None
        if "painted" in names:
            self._attach_task(create_interactive_task(self.task.settings, self.task.inputs))

    def _handle_pointer(self, event: Event) -> Changes | None:
        maze, brush = self.task.maze, self.task.settings.brush
        cell = editor.find_cell(maze, event.x, event.y)
        if cell is None:
            return None
        if brush == "inspect":
            self._inspected_cell = cell
            return None
        if event.kind == "down" or self._stroke is None:
            self._stroke = cell, editor.get_stroke_cell_type(maze, cell, brush)
        previous_cell, cell_type = self._stroke
        self._stroke = cell, cell_type
        layout = editor.apply_stroke(maze, previous_cell, cell, cell_type)
        return None if tuple(layout) == maze.layout else {"painted": "/".join(layout)}

    def _get_scene(self, method: str) -> Scene:
        """Return a solver's scene, which is rebuilt only when it has changed."""
        state = self.task.state
        cache_key = state.solvers[method].step_count, state.is_stopped, self._inspected_cell
        if method not in self._scene_cache or self._scene_cache[method][0] != cache_key:
            self._scene_cache[method] = cache_key, self._build_scene(method)
        return self._scene_cache[method][1]

    def _build_scene(self, method: str) -> Scene:
        from glassbead.labs.maze.charts import MazeRenderer

        maze, solvers = self.task.maze, self.task.state.solvers
        is_full_width = len(solvers) == 1
        renderer = self._renderer = self._renderer or MazeRenderer(maze, is_full_width)
        solution = self.task.get_final_solutions().get(method)
        path = solution.path if solution else None
        marks = renderer.draw_solver(solvers[method], path)
        if self._inspected_cell is not None:
            marks.append(renderer.draw_highlight(self._inspected_cell))
        title = METHOD_TITLES[method]
        path_text = f"Its route takes {len(path) - 1} moves." if path else "It has no route to show."
        return Scene(
            marks,
            renderer.bounds,
            alt=f"{title} in a maze of {maze.row_count} rows and {maze.column_count} columns. {path_text}",
            id=method,
            interaction="drag",
            title=title,
            note=METHOD_CAPTIONS[method],
            span=12 if is_full_width else 4,
        )

    def _get_episode_chart(self, agent: QLearning) -> View:
        from glassbead.labs.maze.charts import build_episode_chart

        if not self._chart_cache or self._chart_cache[0] != agent.episode_count:
            chart = build_episode_chart(agent, self.task.shortest_path_length)
            self._chart_cache = agent.episode_count, chart
        return self._chart_cache[1]

    def _build_inspection_views(self) -> list[View]:
        """Return each solver's four Q-values for the inspected cell."""
        maze, cell = self.task.maze, self._inspected_cell
        if cell is None or not maze.has_actions[cell]:
            return []
        row, column = maze.get_position(cell)
        views: list[View] = []
        for method, solver in self.task.state.solvers.items():
            if not isinstance(solver, BreadthFirstSearch):
                q_values = solver.get_q_values()[cell].tolist()
                best_action = q_values.index(max(q_values))
                title = f"{METHOD_TITLES[method]}: row {row}, column {column}"
                views.append(
                    BarList(ACTION_NAMES, q_values, highlighted_rows=[best_action], title=title, span=6)
                )
        return views
