"""The base class of the Tetris tasks."""

from collections.abc import Collection
from typing import Any, ClassVar

from glassbead.engines.tetris.bot import Bot
from glassbead.models.tetris import TetrisBot
from glassbead.serialization.archive import Archive
from glassbead.serialization.checkpoint import verify_checkpoint
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.tetris.bot_loader import build_bot, load_custom_feature
from glassbead.tasks.tetris.settings import TetrisSettings

IDENTITY_KEY = "task"


class BotTask(Task[TetrisSettings]):
    """A task whose model is a bot.

    Args:
        accept_code_file: Whether the "code" input is executed. The page passes False, because it executes
            only the code in settings, for which it has asked the user's consent.
    """

    checkpoint_kind: ClassVar[str]
    #: The keys of `get_identity` that are also the names of settings.
    identity_settings: ClassVar[Collection[str]] = ("height", "seed", "look_ahead")

    def __init__(
        self, settings: TetrisSettings, inputs: TaskInputs, *, accept_code_file: bool = True
    ) -> None:
        super().__init__(settings, inputs)
        self._accept_code_file = accept_code_file
        self.feature_source, self.custom_feature = load_custom_feature(settings, inputs, accept_code_file)
        self.bot = self._build_bot(settings)

    def apply_settings(self, changed_names: Collection[str]) -> None:
        """Update the task after the live settings in `changed_names` have changed in `self.settings`."""
        self.bot = self._build_bot(self.settings)

    def has_model(self) -> bool:
        return True

    def get_model(self) -> TetrisBot:
        return TetrisBot(self.bot, self.feature_source)

    def get_identity(self) -> dict[str, Any]:
        """Return the values that a checkpoint's progress depends on."""
        model_header = self.get_model().to_archive().header
        return {"height": self.settings.height, "seed": self.settings.seed, **model_header}

    def _build_bot(self, settings: TetrisSettings) -> Bot:
        return build_bot(settings, self.inputs.get_file(), self.custom_feature, self._accept_code_file)

    def _create_archive(self, progress: dict[str, Any], arrays: dict[str, Any] | None = None) -> Archive:
        return Archive(self.checkpoint_kind, {IDENTITY_KEY: self.get_identity(), **progress}, arrays or {})

    def _verify_checkpoint(self, checkpoint: Archive, ignored_keys: Collection[str] = ()) -> None:
        identity = self.get_identity()
        if checkpoint.kind == self.checkpoint_kind:
            identity |= {key: checkpoint.header[IDENTITY_KEY][key] for key in ignored_keys}
        verify_checkpoint(checkpoint, self.checkpoint_kind, IDENTITY_KEY, identity, self.identity_settings)
