"""Reinforcement learning and planning: tabular methods on a maze, and deep Q-networks."""
