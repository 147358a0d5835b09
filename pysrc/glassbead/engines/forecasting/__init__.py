"""Forecasting of regularly spaced series: smoothing, Theta, calendar regression and their combination."""
