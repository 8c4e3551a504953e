"""Predictions for new specimens, with intervals that come from errors on held-out studies."""
