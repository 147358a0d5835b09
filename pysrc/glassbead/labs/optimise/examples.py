"""The text and pacing of the cannon's five stages, which show what makes a function optimisable."""

from dataclasses import dataclass


@dataclass(eq=False, repr=False, kw_only=True)
class StagePresentation:
    """`initial_shot_count` shots are fired before the first frame. `next_stage` is a value of `stage`."""

    initial_shot_count: int = 1
    shots_per_second: float
    model_description: str
    description: str
    next_label: str
    next_stage: str


STAGE_PRESENTATIONS = {
    "angles": StagePresentation(
        initial_shot_count=3,
        shots_per_second=1.2,
        model_description="A cannon with five fixed angles",
        description="To optimise something you need settings to change and a number that says how wrong they are. "
        "This cannon has only five angles, so the search can simply try them all. "
        "Drag the target, and see how close five angles can get.",
        next_label="Next: free the angle",
        next_stage="aim",
    ),
    "aim": StagePresentation(
        shots_per_second=3,
        model_description="A cannon with any angle from 0° to 90°",
        description="Now any angle will do, and there are too many to try. "
        "But a small turn makes a small change in the miss, so each shot is a hint for the next. "
        "Change the method to Random, which ignores the hints, and count the shots.",
        next_label="Next: add a wall",
        next_stage="wall",
    ),
    "wall": StagePresentation(
        shots_per_second=10,
        model_description="A cannon with an angle and a force",
        description="With two settings the cost is a landscape, and the search is a walk across it in the dark. "
        "Every shot that hits the wall misses by the same amount, so that ground is flat and gives no hints. "
        "Try Particle swarm, or a race.",
        next_label="Next: add gusts",
        next_stage="wind",
    ),
    "wind": StagePresentation(
        shots_per_second=40,
        model_description="A cannon with an angle and a force, in gusts",
        description="In gusts the same shot lands somewhere new each time, so the best-looking shot is mostly luck. "
        "The cure is to repeat: the search fires its favourites many times. "
        "See how the luckiest shot does when fired again.",
        next_label="Next: ration the shots",
        next_stage="few",
    ),
    "few": StagePresentation(
        initial_shot_count=4,
        shots_per_second=0.8,
        model_description="A cannon with any angle, and few shots",
        description="When each shot is expensive, it pays to think between them. "
        "The search fits a model to its shots: the line is its belief, and the band its uncertainty. "
        "It shoots where it expects to gain most, until it lands within half a metre. "
        "Pause, and Step to watch the band close.",
        next_label="Next: try your own function",
        next_stage="own",
    ),
}
