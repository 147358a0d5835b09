"""Headless tasks and their settings: everything that the command and the Python calls compute."""
