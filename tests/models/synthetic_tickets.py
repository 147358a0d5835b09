"""A synthetic table with every kind of column, missing values in each, and names that need escaping."""

import datetime

import numpy as np

NUMBER_COLUMN, CATEGORY_COLUMN, DATE_COLUMN = 'size "*/ cm', "__proto__", "when\\n"
TEXT_COLUMN, TOWN_COLUMN = "</script> note", "constructor"
INPUT_COLUMNS = (NUMBER_COLUMN, CATEGORY_COLUMN, DATE_COLUMN, TEXT_COLUMN, TOWN_COLUMN)
LABELS = ['it\'s "fine"', "__proto__", "naïve */ ${x}"]
KEYWORDS = [["refund", "Invoice", "£"], ["crash", "ошибка", "🔥"], ["login", "密码", "Straße"]]
EDGE_CASE_ROWS = [
    dict(zip(INPUT_COLUMNS, values, strict=True))
    for values in (
        [None] * 5,
        [1e300, "never seen", "1969-12-25", "zzz qqq", "hasOwnProperty"],
        [-3, "  TOSTRING ", "2031-02-28T13:00", "CRASH,crash…🔥🔥", "Town  4"],
    )
]


def generate_tickets(row_count, class_count=3, seed=0):
    """Return records whose "label" and "amount" depend weakly on every input column."""
    rng = np.random.default_rng(seed)
    records = []
    for _ in range(row_count):
        true_class = int(rng.integers(class_count))
        signals = [true_class if rng.random() < 0.55 else int(rng.integers(3)) for _ in range(5)]
        timestamp = datetime.datetime(2023, 1, 2, 9) + datetime.timedelta(
            days=7 * int(rng.integers(100)) + 2 * signals[1], hours=int(rng.integers(9))
        )
        noise_words = rng.choice(["please", "help", "my", "the", "is", "now", "again", "today"], 5)
        record = {
            NUMBER_COLUMN: round(float(rng.normal(signals[0] * 2)), 2),
            CATEGORY_COLUMN: ["toString", "b'c", "Ünï"][signals[2]],
            DATE_COLUMN: timestamp.isoformat(),
            TEXT_COLUMN: " ".join([*noise_words, str(rng.choice(KEYWORDS[signals[3]]))]) + "!",
            TOWN_COLUMN: f"town {3 * int(rng.integers(10)) + signals[4]}",
        }
        record = {name: None if rng.random() < 0.1 else value for name, value in record.items()}
        amount = 1000 + 50 * true_class + rng.normal(0, 5)
        records.append({**record, "label": LABELS[true_class], "amount": amount})
    return records
