"""Algorithms on embeddings, which are rows of unit length."""
