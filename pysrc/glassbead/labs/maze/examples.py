"""The description that the page shows above each example maze."""

INTRODUCTION = (
    "A robot must get from A to B. Search and value iteration have the map; Q-learning has only experience. "
)
EXAMPLE_DESCRIPTIONS = {
    "rooms": (
        INTRODUCTION
        + "Paint a wall across the route, or pause and press Step to see one update with its numbers."
    ),
    "stuck": (
        "This robot never explores, and expects nothing of a move that it has not tried. Once one route "
        "has paid, it keeps to that route for ever, however crooked. Raise Exploration to 0.7 and it finds "
        "the straight one."
    ),
    "cliff": (
        "One move in five slips sideways. Search knows nothing of odds, so it hugs the edge and often "
        "falls; the other two take a longer, safer way and score more. Slide Slipperiness to 0 and all "
        "three agree."
    ),
    "generated": INTRODUCTION + "Change the size, or the seed for another maze.",
}
CUSTOM_MAZE_DESCRIPTION = (
    INTRODUCTION + "Paint on any of the pictures to change the maze, or make the floor slippery."
)
