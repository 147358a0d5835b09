"""TabSet, with a minimal lab whose tasks count their steps."""

from dataclasses import dataclass

from glassbead.labs.base import Lab, Presenter
from glassbead.labs.tabs import TabSet
from glassbead.serialization.archive import Archive, pack_archive, unpack_archive
from glassbead.serialization.checkpoint import verify_checkpoint
from glassbead.tasks.base import Task, TaskInputs
from glassbead.tasks.settings import Settings, define_setting


@dataclass(frozen=True, kw_only=True)
class CounterSettings(Settings):
    mode: str = define_setting("a", "Mode", "", choices=["a", "b"], widget="tabs")
    size: int = define_setting(1, "Size", "", when={"mode": ["b"]})
    colour: str = define_setting("red", "Colour", "", live=True)


class CounterTask(Task):
    state = 0
    done = False

    def step(self):
        self.state += 1

    def get_result(self):
        return {"count": self.state}

    def create_checkpoint(self):
        return Archive("counter", {"task": {"seed": self.settings.seed}, "count": self.state})

    def load_checkpoint(self, checkpoint):
        verify_checkpoint(checkpoint, "counter", "task", {"seed": self.settings.seed})
        self.state = checkpoint.header["count"]


class CounterPresenter(Presenter):
    changed_names = ()

    def render_frame(self):
        raise NotImplementedError

    def build_report(self):
        return []

    def on_settings_changed(self, names):
        self.changed_names = names


LAB = Lab(
    name="counter",
    category="decide",
    question="",
    try_this="",
    settings_class=CounterSettings,
    create_task=CounterTask,
    create_presenter=CounterPresenter,
    tab_setting="mode",
    checkpoint_tab="b",
)


def activate_tab(tabs, restart=False, **settings):
    return tabs.activate(CounterSettings(**settings), TaskInputs(), restart)


def create_stepped_tabs():
    """Return tabs in which "a" has taken one step and the active "b" two."""
    tabs = TabSet(LAB)
    for mode in "abb":
        activate_tab(tabs, mode=mode).task.step()
    return tabs


def test_restart_affects_only_the_active_tab():
    tabs = create_stepped_tabs()
    assert activate_tab(tabs, restart=True, mode="b").task.state == 0
    assert activate_tab(tabs, mode="a").task.state == 1


def test_change_restarts_only_the_tabs_that_depend_on_it():
    tabs = create_stepped_tabs()
    assert activate_tab(tabs, mode="b", size=2).task.state == 0
    assert activate_tab(tabs, mode="a", size=2).task.state == 1
    assert activate_tab(tabs, mode="a", size=2, seed=5).task.state == 0


def test_change_that_is_reverted_preserves_an_inactive_tab():
    tabs = create_stepped_tabs()
    activate_tab(tabs, mode="b", seed=5)
    assert activate_tab(tabs, mode="a").task.state == 1


def test_live_change_reaches_an_inactive_tab_on_activation():
    tabs = create_stepped_tabs()
    activate_tab(tabs, mode="b", colour="blue")
    presenter = activate_tab(tabs, mode="a", colour="blue")
    assert (presenter.task.state, presenter.changed_names) == (1, ["colour"])


def test_checkpoint_preserves_tabs_that_are_not_reopened():
    checkpoint = create_stepped_tabs().create_checkpoint()
    for _ in range(2):
        tabs = TabSet(LAB)
        tabs.load_checkpoint(unpack_archive(pack_archive(checkpoint)), CounterSettings(mode="b"))
        assert activate_tab(tabs, mode="b").task.state == 2
        checkpoint = tabs.create_checkpoint()
    assert tabs.find_task("a").state == 1


def test_checkpoint_without_a_tab_name_goes_to_checkpoint_tab():
    tabs = TabSet(LAB)
    tabs.load_checkpoint(Archive("counter", {"task": {"seed": 0}, "count": 7}), CounterSettings())
    assert activate_tab(tabs, mode="a").task.state == 0
    assert activate_tab(tabs, mode="b").task.state == 7
