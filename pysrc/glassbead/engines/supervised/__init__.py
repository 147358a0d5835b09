"""Supervised learners: linear models, decision trees, gradient boosting and multilayer perceptrons."""
