"""A user's game, in Python, in JavaScript or from Gymnasium, as a validated vector environment."""
