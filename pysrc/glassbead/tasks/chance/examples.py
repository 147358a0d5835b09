"""The data of the Chance examples. All of it is synthetic."""

#: The probability of heads with which the coin's sequence was sampled.
HEADS_PROBABILITY = 0.6
#: By example: the outcome for each letter, and the observed sequence.
EXAMPLE_SEQUENCES = {
    "rain": ({"r": "rain", "d": "dry"}, "dddrrddddddrdddddrrrddddddrddr"),
    "coin": (
        {"H": "heads", "T": "tails"},
        "HHTHHHHHTHHHHHTTHTTHHTHHTHHTHTHHTTHTHTTHTTTTHTTHTHHHTHTHHHTHHTTHTHTHTTTTTTHHHHHTHHHTTTHHTHTHHTTHHHHH",
    ),
    "weather": (
        {"s": "sun", "c": "cloud", "r": "rain"},
        "ssccssscccrccccssccrrrrrrcccsssssssscssssssscsssssscssscrccrssscrrssscsssscccrrrrccrrrsscc"
        "ccrrrrrcccrrsscccccrscrrcsccsssssscsccccscsssscrccrccrrrrrcccccccrcsscrcsssscsccrrrrrrccrr",
    ),
}
LOADED_DIE_WEIGHTS = [10, 1, 1, 1, 1, 1]
FAIR_DIE_WEIGHTS = [1] * 6
