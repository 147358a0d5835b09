"""Discrete distributions and Markov chains."""
