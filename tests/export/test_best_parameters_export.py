"""The exported module of a search's best parameters."""

import pytest

import glassbead
from tests.support import run_export

GETTER_SOURCES = {
    "js": "export const getValues = () => [best, cost];",
    "py": "getValues = lambda: [best, cost]",
}


@pytest.mark.parametrize("language", ["js", "py"])
def test_export_escapes_names_and_values(language, tmp_path):
    text = '"""</script>\n*/ ${x}'
    source = glassbead.minimise(lambda **parameters: 2.5, {text: [text], "n": [None]}).export(language)
    results = run_export(source + GETTER_SOURCES[language], language, "getValues", [[]], tmp_path)
    assert results == [[{text: text, "n": None}, 2.5]]
