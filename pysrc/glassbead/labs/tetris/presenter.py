"""The base class of the Tetris presenters."""

from collections.abc import Collection, Mapping

from glassbead.labs.base import Presenter
from glassbead.tasks.tetris.base import BotTask


class BotPresenter[T: BotTask](Presenter[T]):
    def on_settings_changed(self, names: Collection[str]) -> None:
        self.task.apply_settings(names)

    def get_override_labels(self) -> Mapping[str, str]:
        settings = self.task.settings
        return {"weights": "Your own bot"} if settings.features or settings.weight else {}

    def get_hidden_settings(self) -> Collection[str]:
        """Hide the code editor until the "Write your own" button has filled it."""
        return () if self.task.settings.own_feature else ("own_feature",)
