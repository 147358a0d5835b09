"""The parts of a page. A component imports no page, and reaches the app only through its arguments."""
