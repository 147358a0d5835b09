"""One controller for each route: the home page, a lab, and Your work."""
