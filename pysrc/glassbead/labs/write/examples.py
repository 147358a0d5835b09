"""The page's description of each Write example."""

from glassbead.engines.text.corpus import Corpus

EXAMPLE_DESCRIPTIONS = {
    "speeches": "This has read the State of the Union addresses of 1951 to 1980.",
    "sonnets": "This has read Shakespeare’s sonnets, and writes a line at a time.",
    "names": "This has read a list of first names letter by letter, and invents more.",
    "mixed": "This has read both the speeches and the sonnets, each with a weight that you can change.",
}


def get_description(corpus: Corpus, example_name: str) -> str:
    """Return the page's introduction. `example_name` is "" for the user's own text."""
    source = EXAMPLE_DESCRIPTIONS.get(example_name, "This has read your text.")
    return (
        f"{source} Each next {corpus.unit} is a throw of a loaded die, "
        f"loaded by what followed the last few {corpus.unit}s in the source. Raise the order, "
        "and watch fluency turn into copying."
    )
