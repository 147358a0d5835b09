"""The page's description of each Chance example."""

#: By example name; "" is the user's own data.
EXAMPLE_DESCRIPTIONS = {
    "rain": "In a made-up June it rained on 8 days of 30, so the chance of rain is put at 27%.",
    "coin": (
        "Nobody told the model how this made-up coin is weighted: it learnt that by counting a hundred "
        "tosses."
    ),
    "dice": (
        "One die is fair; the other is ten times as likely to show 1 as any other face. Can ten throws "
        "tell them apart?"
    ),
    "weather": "Taken without their order, 180 made-up days of weather are just three counts.",
    "": "Your weights become probabilities that sum to one.",
}


def get_distribution_description(example_name: str) -> str:
    return (
        f"{EXAMPLE_DESCRIPTIONS[example_name]} A random number falls on the bar and picks an outcome. "
        "Press Run, and watch the tally close in."
    )


def get_markov_description(example_name: str) -> str:
    if example_name == "weather":
        introduction = "Rain tends to follow rain: this chain was learnt from 180 made-up days."
    else:
        introduction = "This chain was learnt by counting what followed what."
    return (
        f"{introduction} Each state has a distribution of its own for what comes next, and the walker draws "
        "from the one it stands on. Look further ahead, and the forecast forgets where it started."
    )
