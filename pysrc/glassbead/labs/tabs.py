"""The tabs of an open lab. Each owns its task, so a change or a reset in one leaves the others alone."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from glassbead.labs.base import Lab, Presenter
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.settings import Settings, get_controls

if TYPE_CHECKING:
    from glassbead.serialization.archive import Archive

CHECKPOINT_KIND = "tabs"
NESTED_CHECKPOINT_KINDS = (CHECKPOINT_KIND, "tetris-tabs")


class TabSet:
    """Creates a presenter for each tab when it is first activated, and keeps it until its settings change.

    A lab without a `tab_setting` has one tab, named "".
    """

    def __init__(self, lab: Lab) -> None:
        self.lab = lab
        self.settings = lab.settings_class()
        self.inputs = TaskInputs()
        self.active_name: str | None = None
        #: The tabs whose current task was loaded from a checkpoint.
        self.restored_names: set[str] = set()
        self._presenters: dict[str, Presenter[Any]] = {}
        self._inactive_checkpoints: dict[str, Archive] = {}

    def get_tab_name(self, settings: Settings) -> str:
        return str(getattr(settings, self.lab.tab_setting)) if self.lab.tab_setting else ""

    def activate(self, settings: Settings, inputs: TaskInputs, restart: bool = False) -> Presenter[Any]:
        """Return the presenter of the tab that `settings` selects, updated to `settings` and `inputs`.

        The tab gets a new task if `restart` is true, or if a setting that it depends on has changed and
        is not live. Inactive tabs are compared with the settings only when they are activated.
        """
        name = self.get_tab_name(settings)
        is_switch = name != self.active_name
        if is_switch:
            self._store_active_checkpoint()
        self.settings, self.inputs, self.active_name = settings, inputs, name
        presenter = self._presenters.get(name)
        if restart or (presenter and not self._update_tab(name, presenter)):
            self._discard_tab(name)
        elif presenter and is_switch:
            presenter.on_activated()
        presenter = self._presenters.get(name) or self._open_tab(name)
        self._inactive_checkpoints.pop(name, None)
        return presenter

    def find_task(self, tab_name: str) -> Task[Any] | None:
        """Return the task of a tab that has been opened or has a checkpoint; otherwise None."""
        if tab_name not in self._presenters and tab_name in self._inactive_checkpoints:
            self._open_tab(tab_name).autorun = False
        presenter = self._presenters.get(tab_name)
        return presenter.task if presenter else None

    def create_checkpoint(self) -> Archive | None:
        """Return the checkpoints of all tabs as one archive, or None if no tab has one."""
        checkpoints = self._collect_checkpoints()
        if not checkpoints or not self.lab.tab_setting:
            return checkpoints.get("")
        from glassbead.serialization.checkpoint import nest_archives

        return nest_archives(CHECKPOINT_KIND, checkpoints)

    def load_checkpoint(self, checkpoint: Archive, settings: Settings) -> None:
        """Hold each tab's part of `checkpoint`, which was created under `settings`, until that tab opens."""
        from glassbead.serialization.checkpoint import split_archives

        if checkpoint.kind in NESTED_CHECKPOINT_KINDS:
            self._inactive_checkpoints = split_archives(checkpoint)
        else:
            self._inactive_checkpoints = {self.lab.checkpoint_tab or self.get_tab_name(settings): checkpoint}

    def close(self) -> None:
        for name in list(self._presenters):
            self._discard_tab(name)

    def _collect_checkpoints(self) -> dict[str, Archive]:
        checkpoints = dict(self._inactive_checkpoints)
        name = self.active_name
        if name in self._presenters and (checkpoint := self._presenters[name].task.create_checkpoint()):
            checkpoints[name] = checkpoint
        return checkpoints

    def _store_active_checkpoint(self) -> None:
        self._inactive_checkpoints = self._collect_checkpoints()

    def _open_tab(self, name: str) -> Presenter[Any]:
        lab = self.lab
        settings = self.settings.with_changes({lab.tab_setting: name}) if lab.tab_setting else self.settings
        if lab.create_tab:
            presenter = lab.create_tab(settings, self.inputs, self)
        else:
            presenter = lab.create_presenter(lab.create_task(settings, self.inputs))
        if checkpoint := self._inactive_checkpoints.get(name):
            from glassbead.serialization.archive import translate_load_errors
            from glassbead.serialization.checkpoint import CheckpointMismatchError

            # A mismatch means that the tab's settings changed while it was inactive.
            with suppress(CheckpointMismatchError), translate_load_errors("The saved progress"):
                presenter.task.load_checkpoint(checkpoint)
                presenter.autorun = False
                self.restored_names.add(name)
        self._presenters[name] = presenter
        return presenter

    def _discard_tab(self, name: str) -> None:
        self._inactive_checkpoints.pop(name, None)
        self.restored_names.discard(name)
        if presenter := self._presenters.pop(name, None):
            presenter.task.close()

    def _update_tab(self, name: str, presenter: Presenter[Any]) -> bool:
        """Pass the current settings and inputs to a tab. Return False if it needs a new task instead."""
        task = presenter.task
        is_live = {
            setting_name: control.live
            for setting_name, control in get_controls(self.lab.settings_class).items()
            if getattr(task.settings, setting_name) != getattr(self.settings, setting_name)
            and name in control.when.get(self.lab.tab_setting, [name])
        }
        for file_input in self.lab.file_inputs:
            if task.inputs.files.get(file_input.name) != self.inputs.files.get(file_input.name):
                is_live[file_input.name] = file_input.live
        changed_names = [key for key in is_live if key not in presenter.ignored_settings]
        if not all(is_live[key] for key in changed_names):
            return False
        task.settings, task.inputs = self.settings, self.inputs
        if changed_names:
            presenter.on_settings_changed(changed_names)
        return True
