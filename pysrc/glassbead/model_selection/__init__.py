"""Datasets, splitters, the learner registry, cross-validation and metrics."""
