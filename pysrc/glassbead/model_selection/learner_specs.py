"""Each method's display names and its limits on rounds."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True, eq=False)
class LearnerSpec:
    """A method's display names and its limits on rounds."""

    title: str
    round_noun: str  # the noun for one round
    descriptions: tuple[str, str]  # descriptions of the model and of the search
    min_rounds: int
    early_stopping_rounds: int
    max_rounds: int
    relative_cost: int  # its typical share of the training time, for progress estimates


#: From the simplest method to the most complex.
LEARNER_SPECS = {
    "linear": LearnerSpec(
        title="Linear",
        round_noun="step",
        descriptions=("a weighted sum of the columns", "L-BFGS, downhill by the slope"),
        min_rounds=5,
        early_stopping_rounds=8,
        max_rounds=300,
        relative_cost=1,
    ),
    "tree": LearnerSpec(
        title="Tree",
        round_noun="split",
        descriptions=("a tree of yes-or-no questions", "the best split, one at a time"),
        min_rounds=1,
        early_stopping_rounds=10,
        max_rounds=255,
        relative_cost=1,
    ),
    "boosting": LearnerSpec(
        title="Boosting",
        round_noun="tree",
        descriptions=("a sum of many small trees", "each new tree mends the errors so far"),
        min_rounds=10,
        early_stopping_rounds=15,
        max_rounds=1000,
        relative_cost=8,
    ),
    "network": LearnerSpec(
        title="Network",
        round_noun="round",
        descriptions=("layers of neurons", "backpropagation with Adam"),
        min_rounds=5,
        early_stopping_rounds=25,
        max_rounds=1000,
        relative_cost=6,
    ),
}
