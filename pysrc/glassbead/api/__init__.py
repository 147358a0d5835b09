"""The Python calls. They run the same tasks as the page and the command."""
