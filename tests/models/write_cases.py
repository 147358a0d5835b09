"""Write models for the model and export tests. A case has texts, settings and contexts to query."""

import glassbead

SEA_TEXT = (
    b"the boat sails at dawn. the boats sail at dusk. a gull sails over the boat. the gull sleeps at dusk."
)
LAND_TEXT = b"the cart rolls at dawn. a cart sleeps in the barn. the fox sleeps in a cart at dusk."
MODEL_CASES = {
    "weighted": (
        [SEA_TEXT, LAND_TEXT],
        {"order": 1, "weights": [3, 1], "temperature": 0.7},
        ["", "the", "zebra", "a cart"],
    ),
    "stemmed": (
        [SEA_TEXT, LAND_TEXT],
        {"order": 2, "stem": True, "start": "THE boat"},
        ["the boat", "gull at"],
    ),
    "zero_weight": (
        [SEA_TEXT, LAND_TEXT],
        {"order": 1, "weights": [0, 1], "start": "zebra"},
        ["the", "gull"],
    ),
    "names": (
        [b"Anna\nHannah\nJoanne\nMary Ann\nNan"],
        {"unit": "letter", "min_words": 5},
        ["", "An", "Mary"],
    ),
    "verses": (
        [b"we eat rice\ncats eat fish\n\nwe like cats\ncats like rice\nso do we"],
        {"order": 1},
        ["we"],
    ),
    "chinese": (
        ["我喜欢猫。你喜欢狗。猫喜欢鱼，我不吃 fish 了。".encode()],
        {"order": 1, "start": "喜欢"},
        ["我", "我喜欢"],
    ),
    "unsegmented": ([b"red fish blue fish red sky " * 30], {"order": 1}, ["", "red"]),
    "markup": (
        [b"</script> \"constructor\" __proto__ \\n ${x} ''' */ end. a __proto__ end. b __proto__ c."],
        {"order": 1},
        ["", "__proto__"],
    ),
}


def train_model(name):
    texts, settings, _ = MODEL_CASES[name]
    return glassbead.write(texts, count=1, **settings).trained
