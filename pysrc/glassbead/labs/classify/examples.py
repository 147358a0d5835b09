"""The text that introduces each worked example."""

from glassbead.formatting import truncate_text

EXAMPLE_DESCRIPTIONS = {
    "requests": "Was a merge request really reviewed, or waved through with “LGTM”? {shape} Touch the "
    "picture to place a new request.",
    "circles": "One class of made-up points lies inside the other, so no line can part them. A tree boxes "
    "the middle in, and a network bends round it. Try each model, or paint more points.",
    "xor": "These made-up points are class B where x and y have the same sign. Neither column says anything "
    "alone, so a line fails. See how few splits a tree needs, then paint points to fool it.",
    "spirals": "Two made-up spirals: hard for every model. Choose the network and watch its first layer draw "
    "straight edges, which the next one folds into curves. How few neurons will do?",
    "penguins": "Real measurements of 344 penguins near Palmer Station, Antarctica, gaps and all (Gorman, "
    "Williams and Fraser). The picture is a slice through two columns. Touch it to place a new penguin.",
    "paint": "Choose a class and drag to paint points of your own. The model learns again as soon as you "
    "let go. Find a shape that a tree learns easily and a line cannot, and then the reverse.",
}
#: By the number of input columns.
BOUNDARY_DESCRIPTIONS = {
    2: "A line is learnt between 400 made-up ones: big requests get the nod.",
    3: "With a third column of these made-up rows, the line is a plane.",
    4: "With more columns of these made-up rows it is a hyperplane, seen in a slice.",
}


def describe_task(example_name: str, target_name: str, column_count: int) -> str:
    """Return the introduction to an example; or, for `example_name=""`, to the user's own table."""
    if not example_name:
        return (
            f"The model learns “{truncate_text(target_name)}” from your table, and is scored on rows kept back "
            "from it. Check the rows that it gets most wrong, try a row of your own under Predict, and then "
            "take it away as code."
        )
    boundary_description = BOUNDARY_DESCRIPTIONS[min(max(column_count, 2), 4)]
    return EXAMPLE_DESCRIPTIONS[example_name].format(shape=boundary_description)
