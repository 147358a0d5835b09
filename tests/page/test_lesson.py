"""The answers in docs/teaching.md are what the lesson's own links show."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from glassbead.site.server import DEFAULT_PORT

LESSON = (Path(__file__).parents[2] / "docs/teaching.md").read_text(encoding="utf-8")
ROW_PATTERN = re.compile(rf"(?m)^\| \[.*?\]\(http://localhost:{DEFAULT_PORT}/#/(.*?)\) \| (.*?) \| (.*?) \|$")
BOLD_PATTERN = re.compile(r"\*\*(.*?)\*\*")
ROWS = ROW_PATTERN.findall(LESSON)


def test_lesson_takes_45_minutes_and_every_link_and_number_is_checked():
    assert sum(map(int, re.findall(r"(?m)^## .*\((\d+) minutes\)", LESSON))) == 45
    assert len(ROWS) == LESSON.count("/#/")
    for _, _, answer in ROWS:
        assert BOLD_PATTERN.search(answer) and not re.search(r"\d", BOLD_PATTERN.sub("", answer)), answer


@pytest.mark.shared_page
@pytest.mark.parametrize(("route", "question", "answer"), ROWS, ids=[row[0] for row in ROWS])
def test_link_shows_the_answer(app, route, question, answer):
    app.open_route(route).set_full_speed()
    if "Press Run" in question:
        app.click_button("Run")
    for phrase in BOLD_PATTERN.findall(answer):
        pattern = r"\s+".join(map(re.escape, phrase.split()))
        expect(app.wait_until_stopped().result).to_contain_text(
            re.compile(rf"(?<![\d.,]){pattern}(?![.,]?\d)"), use_inner_text=True
        )
