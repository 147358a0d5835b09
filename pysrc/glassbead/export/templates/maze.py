"""The exported maze policy."""

START: list[int] = []  # @value
ARROWS: list[str] = []  # @value
MOVES = {"^": "up", ">": "right", "v": "down", "<": "left"}


def predict(row: int, column: int) -> str | None:
    """Return "up", "right", "down" or "left"; or None for a wall, a pit, a goal or outside the maze."""
    if 0 <= row < len(ARROWS) and 0 <= column < len(ARROWS[0]):
        return MOVES.get(ARROWS[row][column])
    return None
