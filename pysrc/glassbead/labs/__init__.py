"""The labs. A new one is a module here that defines LAB, and a line in this list."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from glassbead.labs.base import Lab

# In the order of the learner's path.
LAB_SUMMARIES = {
    "fit": "Predict a number from a table.",
    "optimise": "Find the best settings for any function.",
    "classify": "Predict a label from a table.",
    "images": "Recognise things in photos, from ten examples of each.",
    "forecast": "Forecast what comes next in a dated table.",
    "chance": "Draw from a distribution, or forecast with a Markov chain.",
    "write": "Write new text in the voice of your own.",
    "tetris": "Play, rate and tune a Tetris bot.",
    "maze": "Solve a maze by search, by planning or by trial and error.",
    "lander": "Fly and train a deep Q-network that lands a spacecraft.",
    "agent": "Teach an agent to play your own game.",
}


def load_lab(name: str) -> Lab:
    """Import a lab's package, which is deferred for start-up time, and return its description."""
    description: Lab = import_module(f"glassbead.labs.{name}").LAB
    return description
