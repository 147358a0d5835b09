"""What the Agent lab's tasks share: loading the game and the model."""

from collections.abc import Iterator
from contextlib import contextmanager

from glassbead.errors import InputError
from glassbead.inputs.decode import decode_file
from glassbead.inputs.games.environment import GameEnvironment
from glassbead.inputs.games.loader import load_game_object, load_game_source
from glassbead.models.agent import AgentModel
from glassbead.models.base import load_model
from glassbead.tasks.agent.examples import DEFAULT_EXAMPLE, EXAMPLE_SOURCES
from glassbead.tasks.agent.settings import AgentSettings
from glassbead.tasks.base import Task, TaskInputs

HELD_OUT_SEED_COUNT = 2**30  # The trainer's episodes have higher seeds.
SEED_STRIDE = 1_000_003


class GameTask(Task[AgentSettings]):
    """A task that owns a game. The game's instances cannot be copied, so they are not part of `state`."""

    deterministic = False

    def __init__(self, settings: AgentSettings, inputs: TaskInputs) -> None:
        super().__init__(settings, inputs)
        self.environment = _load_game(settings, inputs)

    def close(self) -> None:
        self.environment.close()

    def get_episode_seed(self, episode_index: int) -> int:
        """Return the seed of an episode that played no part in training."""
        return (self.settings.seed * SEED_STRIDE + episode_index) % HELD_OUT_SEED_COUNT

    @contextmanager
    def close_on_error(self) -> Iterator[None]:
        """Guard the rest of a constructor, since nobody can close a task that was never created."""
        try:
            yield
        except BaseException:
            self.environment.close()
            raise


def load_agent_model(inputs: TaskInputs) -> AgentModel | None:
    """Return the model in the input named "model", if there is one."""
    if file := inputs.get_file("model"):
        if file.name.lower().endswith((".py", ".js", ".mjs", ".cjs")):
            raise InputError(
                f"{file.name} is source code, not a model file. Give the model first, then the game."
            )
        model, name = load_model(file.data, file.name), file.name
    elif "model" in inputs.objects:
        model, name = getattr(inputs.objects["model"], "trained", inputs.objects["model"]), "model"
    else:
        return None
    if not isinstance(model, AgentModel):
        kind = getattr(model, "kind", type(model).__name__)
        raise InputError(f"{name} has kind={kind!r}; expected kind='agent'. Use a model that Agent trained.")
    return model


def _load_game(settings: AgentSettings, inputs: TaskInputs) -> GameEnvironment:
    if "file" in inputs.objects:
        return load_game_object(inputs.objects["file"], settings.timeout)
    text, filename, directory = settings.code, "your code", ""
    if file := inputs.get_file():
        if file.data.startswith(b"PK\x03\x04"):
            raise InputError(
                f"{file.name} is a model or another archive; expected a game in a .py or .js file."
            )
        text, filename, directory = decode_file(file), file.name, file.directory
    elif settings.example != DEFAULT_EXAMPLE:
        text, filename = EXAMPLE_SOURCES[settings.example], settings.example
    if not text.strip():
        fixes = {
            "Start from JavaScript": {"code": EXAMPLE_SOURCES["paddle.js"]},
            "Start from Python": {"code": EXAMPLE_SOURCES["paddle.py"]},
        }
        raise InputError("The game is empty. Write a class called Game, or start from an example.", fixes)
    return load_game_source(text, filename, directory, settings.timeout)
