"""Charts as SVG: in a notebook, from `Result.plot`, and from `--plot`."""

import pickle
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import glassbead
from glassbead import labs
from glassbead.cli import main
from glassbead.views import Axis, BarList, Chart
from glassbead.views.marks import Label, Points
from glassbead.views.svg import render_svg
from glassbead.views.svg_figures import THEME_COLOURS

UNSAFE_TEXT = '</svg><script>"&\x01'
LAB_ARGUMENTS = {
    "tetris": ["play", "--pieces", "20"],
    "lander": ["fly", "--episodes", "1"],
    "agent": ["train", "--steps", "300"],
}


def find_elements(svg, tag):
    return ElementTree.fromstring(svg).findall(f".//{{http://www.w3.org/2000/svg}}{tag}")


@pytest.mark.parametrize("lab_name", labs.LAB_SUMMARIES)
def test_every_lab_saves_a_plot(lab_name, tmp_path):
    assert main([lab_name, *LAB_ARGUMENTS.get(lab_name, []), "--plot", str(tmp_path / "plot.svg")]) == 0
    svg = (tmp_path / "plot.svg").read_text(encoding="utf-8")
    assert len(find_elements(svg, "path")) >= 3 and find_elements(svg, "text")
    assert not re.search(r"\b(nan|inf)\b", " ".join(path.get("d") for path in find_elements(svg, "path")))


def test_points_are_drawn_at_their_coordinates():
    svg = render_svg([Chart([Points([1, 3], [1, 2])], Axis("x", 0, 4), Axis("y", 0, 4), aspect=2.5, alt="")])
    (plot,) = find_elements(svg, "svg")
    assert plot.get("viewBox") == "0 0 4000 1600"
    assert re.findall(r"M(\d+ \d+)", plot[0].get("d")) == ["1000 1200", "3000 800"]


def test_text_stays_text_in_svg():
    marks = [Label(0, 0, UNSAFE_TEXT), Points([0, 1], [0, 1], label=UNSAFE_TEXT)]
    chart = Chart(marks, Axis(UNSAFE_TEXT), alt=UNSAFE_TEXT, title=UNSAFE_TEXT, note=UNSAFE_TEXT)
    texts = [
        element.text for element in find_elements(render_svg([chart, BarList([UNSAFE_TEXT], [1])]), "text")
    ]
    assert texts.count(UNSAFE_TEXT.replace("\x01", "\ufffd")) == 6


def test_notebook_shows_report_and_charts_with_text_escaped():
    columns = {UNSAFE_TEXT[:-1]: list(range(30)), "label": ["<b>low"] * 15 + ["high"] * 15}
    result = glassbead.classify(columns, y="label", model="tree")
    html = result._repr_html_()
    root = ElementTree.fromstring(html)
    assert "Confusion matrix" in html and "<b>low" in "".join(root.itertext())
    assert find_elements(html, "path") and not root.findall(".//b") and "<script" not in html
    assert ">held-out rows<" in html and ">training rows<" not in html  # Only the page computes that curve.
    assert pickle.loads(pickle.dumps(result))._repr_html_() == html


def test_theme_colours_match_the_page():
    stylesheet = (Path(__file__).parents[2] / "web/styles/base.css").read_text(encoding="utf-8")
    for name, colours in THEME_COLOURS.items():
        assert tuple(re.findall(rf"--{name}: (#\w+)", stylesheet)) == colours


def test_plot_replaces_only_an_earlier_plot(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data.csv").write_text("x,y\n1,2\n2,4\n3,7\n")
    Path("logo.svg").write_text("<svg/>")
    for arguments, message in [
        (["--plot", "logo.svg"], "is not a plot that glassbead wrote"),
        (["--plot", "data.csv", "--force"], "it is also the input"),
        (["--plot", "a.svg", "--numbers", "a.svg"], "it is also the file for --numbers"),
        (["--plot", "a.png"], "Use a.svg"),
        (["--plot", "-", "--json"], "Only one of"),
    ]:
        assert main(["fit", "data.csv", *arguments]) == 2
        assert message in capsys.readouterr().err
    result = glassbead.fit("data.csv")
    with pytest.raises(glassbead.InputError, match="is not a plot"):
        result.plot("logo.svg")
    assert Path("logo.svg").read_text() == "<svg/>"
    result.plot("logo.svg", force=True)
    expected = Path("logo.svg").read_bytes()
    assert main(["fit", "data.csv", "--plot", "logo.svg"]) == 0
    assert Path("logo.svg").read_bytes() == expected
