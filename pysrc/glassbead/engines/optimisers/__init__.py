"""Optimisers with a common ask/tell interface, one per module. `base` defines the interface."""
