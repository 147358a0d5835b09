"""One function for each lab. tools/generate_api.py generates this file from the labs' settings."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

from glassbead.api.arguments import call_lab
from glassbead.api.files import Source
from glassbead.api.result import Result


def fit(
    source: Any = None,
    target: Any = None,
    /,
    *,
    method: Literal["exact", "descent", "grid"] | None = None,
    y: Any = None,
    x: Iterable[Any] | Mapping[Any, Any] | None = None,
    model: Literal["auto", "linear", "tree", "boosting", "network"] | None = None,
    transform: Literal["auto", "none", "log"] | None = None,
    degree: int | None = None,
    formula: str | None = None,
    start: Iterable[Any] | Mapping[Any, Any] | None = None,
    intercept: bool | None = None,
    gaps: Literal["auto", "skip", "fill"] | None = None,
    scale: bool | None = None,
    rate: float | None = None,
    steps: int | None = None,
    grid: Literal["auto", "whole", "zoom"] | None = None,
    rounds: int | None = None,
    depth: int | None = None,
    layers: Iterable[Any] | Mapping[Any, Any] | None = None,
    split: Literal["auto", "random", "time", "group"] | None = None,
    group: str | None = None,
    time: str | None = None,
    words_only: bool | None = None,
    workers: int | None = None,
    at: Iterable[Any] | Mapping[Any, Any] | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: Literal["", "day-first", "month-first"] | None = None,
    encoding: str | None = None,
    kind: Iterable[Any] | Mapping[Any, Any] | None = None,
    missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    not_missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    long_rows: Literal["", "keep", "skip"] | None = None,
    keep_rows: bool | None = None,
    exact_labels: bool | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Predict a number from a table.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        target: The value to predict for each row, if `source` has no such column.
        method: How to find the linear model's parameters: by algebra, by gradient descent or on a grid.
            (exact, descent, grid; default exact)
        y: The column to predict. Unless named, the last of numbers.
        x: The columns to predict it from. Unless named, all that suit.
        model: Linear gives an equation, and the others find bends by themselves. Auto keeps the equation
            unless another model is clearly better. (auto, linear, tree, boosting, network; default auto)
        transform: Fit the target or its logarithm. With the auto model, a positive and skewed target is tried
            both ways. (auto, none, log; default auto)
        degree: The highest power of each column: 1 is a straight line, and 2 a parabola. (1 to 20; default 1)
        formula: Your own model, such as a*exp(-b*x)+c. The names that are not columns are fitted.
        start: NAME=VALUE, for a formula or for descent. The rest are found for you.
        intercept: Without one, the line goes through zero. (default on)
        gaps: Skip them, or fill them by learning what a gap means. Automatic skips up to a quarter of the
            rows, and none for a gap in a category. (auto, skip, fill; default auto)
        scale: Centre each column and give it a spread of 1 before descent. (default on)
        rate: Each step of descent is this times the gradient. Left empty, a safe rate is chosen. (1e-30 to
            1,000,000.0)
        steps: Descent gives up after this many. (1 to 100,000,000; default 200000)
        grid: The whole numbers from 1 to 100, as for the worked example, or a grid that suits the data and
            zooms in. (auto, whole, zoom; default auto)
        rounds: Splits, trees or rounds of training. Left empty, held-out rows decide. (1 to 5,000)
        depth: The most questions that a tree may ask of a row. (1 to 30)
        layers: The neurons in each of the network's hidden layers. (1 to 256; default 32 16)
        split: Automatic tests on the latest rows if a date orders them, and on whole groups if an identifier
            repeats. (auto, random, time, group; default auto)
        group: Rows with the same value in this column, such as one patient's, are held out together.
        time: The dates or numbers that order the rows. The latest rows are held out.
        words_only: Match text by its exact words, without the text encoder. The exported code is much
            smaller.
        workers: How many threads share the folds and models. By default, one for each core. The result is the
            same. (1 to 256)
        at: A row to predict for, as COLUMN=VALUE.
        sheet: The workbook's sheet, by name or number.
        header_row: The line that holds the column names, from 1; 0 if there is none.
        separator: What comes between cells: one character, or tab, space or none.
        decimal: A point (1,234.5) or a comma (1.234,5).
        date_order: Whether 01/02/2024 is in February (day first) or January (month first).
        encoding: For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251.
        kind: COLUMN=KIND, as number, date, category or text.
        missing: More cells to read as gaps, such as -999.
        not_missing: Cells to keep as labels, such as NA.
        long_rows: What to do with a row that has more cells than the header. (keep, skip)
        keep_rows: Read units, totals, notes and repeated headers below the header as data.
        exact_labels: Keep labels apart that differ only in letter case.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("fit", locals())


def optimise(
    source: Any = None,
    /,
    *,
    stage: Literal["angles", "aim", "wall", "wind", "few", "own", "hand"] | None = None,
    command: str | None = None,
    space: Iterable[Any] | Mapping[Any, Any] | None = None,
    timeout: float | None = None,
    method: Literal[
        "auto",
        "exhaustive",
        "random",
        "descent",
        "quasi-newton",
        "nelder-mead",
        "swarm",
        "cross-entropy",
        "cma",
        "bayes",
        "race",
    ]
    | None = None,
    racers: Iterable[Any] | Mapping[Any, Any] | None = None,
    distance: float | None = None,
    budget: int | None = None,
    maximise: bool | None = None,
    seconds: float | None = None,
    target: float | None = None,
    repeats: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Find the best settings for any function.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        stage: With no file: a stage of the cannon, or an example function. (angles, aim, wall, wind, few,
            own, hand; default angles)
        command: A program to run in place of a function, with {NAME} where each value goes. Its cost is the
            last number that it prints.
        space: NAME=RANGE for each parameter: x=0.0..1.5, n=1..9, rate=1e-5..1:log or mode=fast,small.
        timeout: Kill a call of a program or of JavaScript after this many seconds, and count it as failed.
            (0.001 to 1,000,000; default 3600.0)
        method: Auto tries everything if the budget allows, is Bayesian if the budget is small, and otherwise
            runs several methods in turn. (auto, exhaustive, random, descent, quasi-newton, nelder-mead,
            swarm, cross-entropy, cma, bayes, race; default auto)
        racers: The methods in a race. They share the budget equally. (auto, exhaustive, random, descent,
            quasi-newton, nelder-mead, swarm, cross-entropy, cma, bayes; default auto random nelder-mead
            swarm)
        distance: How far from the cannon its target stands, in metres. (10 to 95; default 70.0)
        budget: The most evaluations to make. Unless there is a time limit, it is 1,000 for your function, and
            at most 100 for a program or the Bayesian method. (1 to 1,000,000)
        maximise: Look for the highest value, not the lowest.
        seconds: Start no more calls after this many seconds.
        target: Stop at a cost as good as this.
        repeats: Average this many calls for each point tried, to see through noise. Each counts. (1 to 1,000;
            default 1)
        workers: How many processes share the work. (1 to 256; default 1)
        scheduler: The address of a Dask cluster to share the work with.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("optimise", locals())


def classify(
    source: Any = None,
    target: Any = None,
    /,
    *,
    example: Literal["requests", "circles", "xor", "spirals", "penguins", "paint"] | None = None,
    model: Literal["auto", "linear", "tree", "boosting", "network"] | None = None,
    y: Any = None,
    x: Iterable[Any] | Mapping[Any, Any] | None = None,
    layers: str | None = None,
    activation: Literal["relu", "tanh"] | None = None,
    depth: int | None = None,
    rate: float | None = None,
    penalty: float | None = None,
    rounds: int | None = None,
    balance: bool | None = None,
    split: Literal["auto", "random", "time", "group"] | None = None,
    group: str | None = None,
    time: str | None = None,
    words_only: bool | None = None,
    workers: int | None = None,
    at: Iterable[Any] | Mapping[Any, Any] | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: Literal["", "day-first", "month-first"] | None = None,
    encoding: str | None = None,
    kind: Iterable[Any] | Mapping[Any, Any] | None = None,
    missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    not_missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    long_rows: Literal["", "keep", "skip"] | None = None,
    keep_rows: bool | None = None,
    exact_labels: bool | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Predict a label from a table.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        target: The value to predict for each row, if `source` has no such column.
        example: What to learn when no file is given. (requests, circles, xor, spirals, penguins, paint;
            default requests)
        model: What kind of model to learn. Auto compares them by cross-validation. (auto, linear, tree,
            boosting, network; default auto)
        y: The column of labels. By default, the last that suits.
        x: The columns to learn from. By default, all but identifiers.
        layers: The neurons in each hidden layer, such as 8, 4. By default 32, 16; in the examples 12, 12.
        activation: How each neuron bends its sum. (relu, tanh; default relu)
        depth: The most questions from a tree's root to a leaf. By default 16, and 12 for boosting. (1 to 30)
        rate: How far each round moves. By default about 0.1 for boosting and 0.005 for a network. (1e-05 to
            1)
        penalty: How hard weights are pulled toward zero. By default, held-out rows decide. (1e-06 to
            1,000,000.0)
        rounds: Take this many steps, splits, trees or rounds, even if it overfits. By default it stops by
            itself. (1 to 5,000)
        balance: Treat rare classes as if they were common: it finds more of them, with more false alarms.
        split: Automatic tests on the latest rows if a date orders them, and on whole groups if an identifier
            repeats. (auto, random, time, group; default auto)
        group: Rows with the same value in this column, such as one patient's, are held out together.
        time: The dates or numbers that order the rows. The latest rows are held out.
        words_only: Match text by its exact words, without the text encoder. The exported code is much
            smaller.
        workers: How many threads share the folds and models. By default, one for each core. The result is the
            same. (1 to 256)
        at: A row to predict for, as COLUMN=VALUE.
        sheet: The workbook's sheet, by name or number.
        header_row: The line that holds the column names, from 1; 0 if there is none.
        separator: What comes between cells: one character, or tab, space or none.
        decimal: A point (1,234.5) or a comma (1.234,5).
        date_order: Whether 01/02/2024 is in February (day first) or January (month first).
        encoding: For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251.
        kind: COLUMN=KIND, as number, date, category or text.
        missing: More cells to read as gaps, such as -999.
        not_missing: Cells to keep as labels, such as NA.
        long_rows: What to do with a row that has more cells than the header. (keep, skip)
        keep_rows: Read units, totals, notes and repeated headers below the header as data.
        exact_labels: Keep labels apart that differ only in letter case.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("classify", locals())


def images(
    source: Any = None,
    /,
    *,
    size: int | None = None,
    penalty: float | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Recognise things in photos, from ten examples of each.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        size: The side in pixels that the encoder sees, rounded to a multiple of 14. Larger is slower, and
            sees finer detail. (56 to 518; default 154)
        penalty: A larger penalty gives less confident predictions, and trusts each single image less. (0.001
            to 10; default 0.02)
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("images", locals())


def forecast(
    source: Any = None,
    /,
    *,
    y: str | None = None,
    time: str | None = None,
    by: str | None = None,
    horizon: int | None = None,
    method: Literal["combination", "smoothing", "theta", "regression", "last-season"] | None = None,
    period: int | None = None,
    frequency: Literal["auto", "hour", "day", "week", "month", "quarter", "year"] | None = None,
    aggregate: Literal["auto", "sum", "mean"] | None = None,
    gaps: Literal["auto", "zero", "unknown"] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: Literal["", "day-first", "month-first"] | None = None,
    encoding: str | None = None,
    kind: Iterable[Any] | Mapping[Any, Any] | None = None,
    missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    not_missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    long_rows: Literal["", "keep", "skip"] | None = None,
    keep_rows: bool | None = None,
    exact_labels: bool | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Forecast what comes next in a dated table.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        y: The column to forecast. By default, the last column of numbers.
        time: The column of dates. By default, it is detected.
        by: The column that names each series, such as a product. By default, none.
        horizon: How many periods to forecast. By default, it depends on the frequency. (1 to 10,000)
        method: The combination is the mean of the next three. (combination, smoothing, theta, regression,
            last-season; default combination)
        period: The periods in a season, or 1 for none. By default, it follows from the frequency. (1 to
            20,000)
        frequency: The length of a period. Rows in the same period are combined. (auto, hour, day, week,
            month, quarter, year; default auto)
        aggregate: By default, the mean for a column named like a price, rate or temperature; otherwise the
            sum. (auto, sum, mean; default auto)
        gaps: By default, zero in a table of transactions or small counts; otherwise unknown. (auto, zero,
            unknown; default auto)
        workers: How many processes share the work. (1 to 256; default 1)
        scheduler: The address of a Dask cluster to share the work with.
        sheet: The workbook's sheet, by name or number.
        header_row: The line that holds the column names, from 1; 0 if there is none.
        separator: What comes between cells: one character, or tab, space or none.
        decimal: A point (1,234.5) or a comma (1.234,5).
        date_order: Whether 01/02/2024 is in February (day first) or January (month first).
        encoding: For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251.
        kind: COLUMN=KIND, as number, date, category or text.
        missing: More cells to read as gaps, such as -999.
        not_missing: Cells to keep as labels, such as NA.
        long_rows: What to do with a row that has more cells than the header. (keep, skip)
        keep_rows: Read units, totals, notes and repeated headers below the header as data.
        exact_labels: Keep labels apart that differ only in letter case.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("forecast", locals())


def chance(
    source: Any = None,
    /,
    *,
    example: Literal["rain", "coin", "dice", "weather"] | None = None,
    weights: Iterable[Any] | Mapping[Any, Any] | None = None,
    observed: Iterable[Any] | Mapping[Any, Any] | None = None,
    column: str | None = None,
    counts: str | None = None,
    chain: bool | None = None,
    start: str | None = None,
    ahead: int | None = None,
    draws: int | None = None,
    sheet: str | None = None,
    header_row: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    date_order: Literal["", "day-first", "month-first"] | None = None,
    encoding: str | None = None,
    kind: Iterable[Any] | Mapping[Any, Any] | None = None,
    missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    not_missing: Iterable[Any] | Mapping[Any, Any] | None = None,
    long_rows: Literal["", "keep", "skip"] | None = None,
    keep_rows: bool | None = None,
    exact_labels: bool | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Draw from a distribution, or forecast with a Markov chain.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        example: What to draw from when you give nothing. (rain, coin, dice, weather; default rain)
        weights: NAME=WEIGHT for each outcome, as in rain=8. A weight may be 0.25, 1/6, 27% or ||||.
        observed: Outcomes to tally, in order, as in H T T H.
        column: The table's column of outcomes. Without it, the last one of labels.
        counts: A column that says how many times each row counts.
        chain: Learn what follows what, so that each draw depends on the last.
        start: The state to walk and forecast from. Without it, the sequence's last.
        ahead: How far to forecast. (1 to 10,000; default 2)
        draws: How many to draw. Without it the command draws 10, and the page goes on far longer. (0 to
            10,000,000)
        sheet: The workbook's sheet, by name or number.
        header_row: The line that holds the column names, from 1; 0 if there is none.
        separator: What comes between cells: one character, or tab, space or none.
        decimal: A point (1,234.5) or a comma (1.234,5).
        date_order: Whether 01/02/2024 is in February (day first) or January (month first).
        encoding: For text not in UTF-8, UTF-16 or Windows-1252, such as cp1251.
        kind: COLUMN=KIND, as number, date, category or text.
        missing: More cells to read as gaps, such as -999.
        not_missing: Cells to keep as labels, such as NA.
        long_rows: What to do with a row that has more cells than the header. (keep, skip)
        keep_rows: Read units, totals, notes and repeated headers below the header as data.
        exact_labels: Keep labels apart that differ only in letter case.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("chance", locals())


def write(
    source: Any = None,
    /,
    *,
    example: Literal["speeches", "sonnets", "names", "mixed"] | None = None,
    order: int | None = None,
    temperature: float | None = None,
    start: str | None = None,
    count: int | None = None,
    unit: Literal["auto", "word", "letter"] | None = None,
    form: Literal["auto", "prose", "lines"] | None = None,
    min_words: int | None = None,
    max_words: int | None = None,
    verse_lines: int | None = None,
    weights: Iterable[Any] | Mapping[Any, Any] | None = None,
    lower: bool | None = None,
    stem: bool | None = None,
    language: str | None = None,
    allow_copies: bool | None = None,
    copy_share: float | None = None,
    copy_words: int | None = None,
    text: str | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Write new text in the voice of your own.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        example: The text to learn from when you give none. (speeches, sonnets, names, mixed; default
            speeches)
        order: How many of the last words or letters decide the next. (1 to 8; default 2)
        temperature: Below 1 favours the usual word; above 1 gives rare ones more of a chance. (0.1 to 5;
            default 1.0)
        start: Begin with these, in any case, from anywhere in the source.
        count: How many to write. Without it: 3 of prose, 1 verse or 12 single lines. (1 to 1,000,000)
        unit: Words, or letters for inventing names. Left automatic, a list of single words goes by letter.
            (auto, word, letter; default auto)
        form: Read the text as prose, or as lines and verses. Otherwise its layout decides.
        min_words: In words, or letters if learning by letter; reached by adding sentences. Without it, prose
            has 20 words. (1 to 100,000)
        max_words: In words, or letters if learning by letter. (1 to 100,000)
        verse_lines: Without it, as many as a verse of the source has. (1 to 100)
        weights: What each text's words count for: one weight for each, or NAME=WEIGHT.
        lower: Treat The and the as one word, and write in lower case.
        stem: In a context, treat walk, walks and walking as one. The output stays real words.
        language: The language whose stems are meant. (default english)
        allow_copies: Keep sentences that mostly copy the source.
        copy_share: A sentence mostly copies if one run from the source is more than this share of it. (0.1 to
            1; default 0.7)
        copy_words: It also does if such a run is longer than this many words. (2 to 1,000; default 15)
        text: Text to learn from, beside any files.
        encoding: For text not in UTF-8, UTF-16 or Windows-1252, such as shift_jis.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("write", locals())


def tetris(
    subcommand: Literal["play", "rate", "tune"] | None = None,
    /,
    *,
    weights: Literal["glassbead", "dt20", "dt10", "bcts", "dellacherie", "simple"] | Source | None = None,
    features: Iterable[Any] | Mapping[Any, Any] | None = None,
    weight: Iterable[Any] | Mapping[Any, Any] | None = None,
    method: Literal["cross-entropy", "swarm", "random"] | None = None,
    height: int | None = None,
    look_ahead: int | None = None,
    own_feature: str | None = None,
    games: int | None = None,
    pieces: int | None = None,
    budget: int | None = None,
    generations: int | None = None,
    population: int | None = None,
    practice_height: int | None = None,
    awkward: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Play, rate and tune a Tetris bot.

    A setting that is None has its default value.

    Args:
        subcommand: "play": Play one game, or many at once. "rate": Estimate the mean lines of a game too long
            to play. "tune": Find weights from nothing.
        weights: Which bot plays. A saved bot can be given as a file instead. (glassbead, dt20, dt10, bcts,
            dellacherie, simple; default glassbead)
        features: The features to use in place of the bot's own: lines, greatest_height, summed_height, holes,
            overhang, transitions, bends, landing_height, eroded_cells, row_transitions, column_transitions,
            wells, rows_with_holes, diversity.
        weight: Weights to change or add, such as holes=-4.
        method: The optimiser that tunes. (cross-entropy, swarm, random; default cross-entropy)
        height: Rows on the board. Each row fewer makes a good bot's games less than half as long. (4 to 24;
            default 20)
        look_ahead: When the stack is high, this many of the best moves are judged by the seven pieces that
            might come next. 1 is no look-ahead. Left out, it is the bot's own, and 1 for a newly tuned bot.
            (1 to 34)
        own_feature: Python that defines feature(board), which returns a number. A board is rows of 0 and 1,
            top first.
        games: How many games to play, each to its end. (1 to 1,000,000)
        pieces: The most pieces in each game. With neither this nor --games, one game stops at 10,000. (1 to
            1,000,000,000,000,000)
        budget: How many pieces to play in all. Left out, it suits the bot and the task. (1,000 to
            1,000,000,000,000)
        generations: The rounds that the budget is shared among. (1 to 1,000; default 25)
        population: Candidates in a generation. Left out, it is 40 for the swarm and 100 otherwise. (4 to
            1,000)
        practice_height: Rows on the board that candidates are tried on. Short games tell them apart sooner.
            (4 to 24; default 12)
        awkward: How many times as often S and Z come in practice. (1 to 10; default 3)
        workers: How many processes share the work. (1 to 256; default 1)
        scheduler: The address of a Dask cluster to share the work with.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("tetris", locals())


def maze(
    source: Any = None,
    /,
    *,
    method: Literal["all", "bfs", "value", "q"] | None = None,
    example: Literal["rooms", "stuck", "cliff", "generated"] | None = None,
    size: int | None = None,
    slip: float | None = None,
    exploration: float | None = None,
    decay: float | None = None,
    rate: float | None = None,
    discount: float | None = None,
    step_reward: float | None = None,
    goal_reward: float | None = None,
    pit_reward: float | None = None,
    hope: float | None = None,
    walks: int | None = None,
    moves: int | None = None,
    encoding: str | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Solve a maze by search, by planning or by trial and error.

    A setting that is None has its default value.

    Args:
        source: The input: a path, bytes or data. Without one, the worked example runs.
        method: Breadth-first search, value iteration, Q-learning, or all three side by side. (all, bfs,
            value, q; default all)
        example: The maze to use when there is no file. (rooms, stuck, cliff, generated; default rooms)
        size: The rows and columns of a generated maze. (3 to 200; default 15)
        slip: The chance that a move goes to one side or the other instead. (0 to 0.9; default 0.0)
        exploration: The chance, at first, that Q-learning makes a random move. (0 to 1; default 0.2)
        decay: Exploration is multiplied by this after each walk. (0 to 1; default 0.98)
        rate: How far a value moves towards its target. On a slippery floor it fades as the walks go by. (0.01
            to 1; default 0.8)
        discount: What a reward is worth one move sooner. (0.1 to 0.9999; default 0.99)
        step_reward: What an ordinary move earns. (-1,000,000.0 to 1,000,000.0; default -1.0)
        goal_reward: What reaching it earns. (-1,000,000.0 to 1,000,000.0; default 100.0)
        pit_reward: What falling in earns. (-1,000,000.0 to 1,000,000.0; default -100.0)
        hope: What Q-learning expects of an untried move. By default it is the goal's reward, so that all are
            tried. (-1,000,000.0 to 1,000,000.0)
        walks: The most walks that Q-learning may take. It stops sooner if nothing surprises it any more. (1
            to 1,000,000; default 3000)
        moves: The most moves that Q-learning may make. (1 to 1,000,000,000; default 5000000)
        encoding: The file's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("maze", locals())


def lander(
    subcommand: Literal["fly", "train"] | None = None,
    /,
    *,
    mode: Literal["watch", "compare", "play", "train"] | None = None,
    recipe: Literal["fast", "textbook", "long"] | None = None,
    wind: float | None = None,
    gravity: float | None = None,
    episodes: int | None = None,
    weights: Source | None = None,
    most_episodes: int | None = None,
    double: bool | None = None,
    lookahead: bool | None = None,
    hold: bool | None = None,
    mirror: bool | None = None,
    scale: bool | None = None,
    impatience: bool | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Fly and train a deep Q-network that lands a spacecraft.

    A setting that is None has its default value.

    Args:
        subcommand: "fly": Fly a trained pilot, and print its scores. "train": Train a pilot from nothing.
        mode: Watch the pilot, compare it with its younger selves, take the controls, or train a new one.
            (watch, compare, play, train; default watch)
        recipe: Fast has every improvement and textbook has none; both stop once solved. Long goes on to
            polish. (fast, textbook, long; default fast)
        wind: The strongest gust, in newtons. It twists the craft as well. (0 to 20; default 0.0)
        gravity: In metres per second squared. (1 to 12; default 10.0)
        episodes: How many flights to make. (1 to 1,000,000; default 10)
        weights: A model file to fly in place of the shipped pilot.
        most_episodes: Stop training after this many, solved or not. Fast and textbook allow 2,000. (1 to
            100,000)
        double: One network picks the next action, and another values it. (default on)
        lookahead: Learn from the rewards of several decisions, not one. (default on)
        hold: In training, keep to an action for a few steps. (default on)
        mirror: Learn from each flight's mirror image too. (default on)
        scale: Bring inputs and rewards near to 1 in size. (default on)
        impatience: The learner charges itself a little for every step. (default on)
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("lander", locals())


def agent(
    subcommand: Literal["train", "play"] | None = None,
    /,
    *sources: Any,
    example: Literal["paddle.py", "paddle.js", "flap.py", "flap.js", "puck.py", "puck.js"] | None = None,
    target: float | None = None,
    steps: int | None = None,
    episodes: int | None = None,
    episode_steps: int | None = None,
    check_reward: bool | None = None,
    timeout: float | None = None,
    seed: int | None = None,
    progress: bool = False,
    checkpoint: str | os.PathLike[str] | None = None,
    force: bool = False,
    **other_settings: Any,
) -> Result:
    """Teach an agent to play your own game.

    A setting that is None has its default value.

    Args:
        subcommand: "train": Train an agent on a game. "play": Score a trained agent on a game, beside random
            play.
        sources: Paths or objects, which are also keywords. For "train": game. For "play": model, game.
        example: The game to use if none is given. (paddle.py, paddle.js, flap.py, flap.js, puck.py, puck.js;
            default paddle.py)
        target: Stop once the mean score over fresh episodes reaches this.
        steps: Stop after this many steps of training. By default, it stops when it no longer improves. (1 to
            1,000,000,000)
        episodes: How many episodes to play. (1 to 1,000,000; default 100)
        episode_steps: Cut each episode off after this many steps. The default is 1,000, or more if random
            play lasts longer. (1 to 100,000)
        check_reward: Refuse a game whose reward never varies in random play. (default on)
        timeout: Stop the game if a step of all its instances takes longer than this many seconds. (0.001 to
            1,000,000; default 10.0)
        seed: The same seed gives the same result. (default 0)
        progress: Show a progress bar on standard error.
        checkpoint: A file that stores the progress, and is resumed if it exists.
        force: Replace a file at `checkpoint` that is not a checkpoint.
        other_settings: Further file inputs by name, and settings that only the page shows.
    """
    return call_lab("agent", locals())
