import random
from pathlib import Path

import pytest

import glassbead
from glassbead.inputs.examples import load_example
from glassbead.inputs.file import File
from glassbead.labs.base import Event
from glassbead.labs.tabs import TabSet
from glassbead.labs.write import LAB
from glassbead.serialization.archive import pack_archive, unpack_archive
from glassbead.tasks.base import TaskInputs
from glassbead.views import BarList, ButtonRow, Paragraph, Span

DOGS_TEXT = "Dogs bark at night. Old dogs sleep all day."
SPEECHES_TEXT = load_example("speeches.txt").data.decode()


def open_page(*files, **changes):
    settings = LAB.resolve_settings(LAB.settings_class(), changes)
    return TabSet(LAB).activate(settings, TaskInputs({"file": files} if files else {}))


def find_highlighted_spans(presenter):
    paragraphs = [
        view for view in presenter.render_frame().result_views if isinstance(view, Paragraph) and view.quote
    ]
    return [
        segment
        for view in paragraphs
        for segment in view.text
        if isinstance(segment, Span) and segment.action
    ]


def test_high_order_on_short_text_suggests_lower_order():
    source = " ".join(SPEECHES_TEXT.split()[:200])
    result = glassbead.write(text=source, order=7)
    assert all(record["text"] and record["mostly_copied"] for record in result.texts)
    assert "too short for order 7" in result.notes[0] and "Try a lower order" in result.notes[0]
    assert "[copied]" in repr(result)
    (fix_button, _) = (
        view.buttons[0]
        for view in open_page(text=source, order=7).render_frame().result_views
        if isinstance(view, ButtonRow)
    )
    assert not any(
        record["mostly_copied"] for record in glassbead.write(text=source, **fix_button.changes).texts
    )


@pytest.mark.slow
def test_random_texts_and_settings_render_frames():
    rng = random.Random(0)
    fragments = ["a", "B", "cc", "猫", ".", "?", '"', " ", " ", " ", "\n", "\n\n", "Mr."]
    for _ in range(40):
        source = "x" + "".join(rng.choices(fragments, k=rng.choice([0, 3, 30, 400])))
        options = {
            "order": range(1, 9),
            "unit": ["auto", "word", "letter"],
            "form": ["auto", "prose", "lines"],
            "start": ["", "", "b", "zz x", "猫", "."],
            "max_words": [None, 4, 30],
            "temperature": [1, 0.1, 5],
            "stem": [False, True],
        }
        presenter = open_page(text=source, **{name: rng.choice(values) for name, values in options.items()})
        assert all(record["text"] for record in presenter.task.get_result()["texts"])
        for _ in range(5):
            presenter.task.step()
        for span in find_highlighted_spans(presenter)[:2]:
            presenter.handle_event(Event("action", span.action))
            assert presenter.render_frame().main_views


def test_page_texts_match_command():
    assert open_page(seed=4).task.get_result()["texts"] == glassbead.write(seed=4).texts


def test_highlighted_span_shows_source_line():
    presenter = open_page(example="sonnets")
    span = find_highlighted_spans(presenter)[0]
    presenter.handle_event(Event("action", span.action))
    (title,) = (view.title for view in presenter.render_frame().result_views if view.title)
    line = int(title.removeprefix("In sonnets.txt, line ").replace(",", ""))
    assert span.text.split("\n")[0].strip() in load_example("sonnets.txt").data.decode().split("\n")[line - 1]


def test_step_appends_sampled_token_and_action_overrides_it():
    presenter = open_page(start="We")

    def get_candidate_bars():
        return next(
            view for view in presenter.render_frame().main_views[0].views if isinstance(view, BarList)
        )

    bars = get_candidate_bars()
    presenter.handle_event(Event("action", bars.actions[0 if bars.highlighted_rows[0] else 1]))
    assert presenter.task.state.words[-1].strip() == bars.labels[0 if bars.highlighted_rows[0] else 1]
    bars = get_candidate_bars()
    presenter.task.step()
    assert presenter.task.state.words[-1].strip() == bars.labels[bars.highlighted_rows[0]]
    reopened = open_page(start="We")
    reopened.task.load_checkpoint(unpack_archive(pack_archive(presenter.task.create_checkpoint())))
    assert reopened.task.state == presenter.task.state


def test_overlap_estimates_are_cached_across_orders():
    file = File("mine.txt", SPEECHES_TEXT[:50_000].encode())
    presenter = open_page(file)
    assert presenter.autorun and len(presenter.task.overlap_estimates) < 8
    while not presenter.task.done:
        presenter.task.step()
    reopened = open_page(file, order=3)
    assert (
        reopened.task.corpus.suffix_array is presenter.task.corpus.suffix_array
        and len(reopened.task.overlap_estimates) == 8
        and not reopened.autorun
    )


def test_version_1_checkpoint_loads():
    presenter = open_page(text=DOGS_TEXT)
    presenter.task.load_checkpoint(
        unpack_archive((Path(__file__).parent.parent / "samples" / "write-pen-v1.npz").read_bytes())
    )
    presenter.task.step()
    assert "".join(presenter.task.state.words) == "Old dogs sleep "


def test_score_file_match_prefers_text_to_tables():
    assert (
        LAB.score_file_match(load_example("penguins.csv"))
        < 0.2
        < LAB.score_file_match(load_example("sonnets.txt"))
    )
