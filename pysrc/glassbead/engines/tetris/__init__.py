"""Tetris under the rules of the published scores.

The board has 10 columns, a cleared line scores one point, and only the current piece is known. The piece
drops vertically from above the board. The game is lost if it extends above the top row before line clears.
"""
