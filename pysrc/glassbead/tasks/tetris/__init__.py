"""The Tetris tasks: simulation, evaluation and tuning, and the playback and versus games of the page."""
