"""Forecast: what comes next in a dated table."""
