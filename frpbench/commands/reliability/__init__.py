"""Resistance factors and reliability indices, from the errors of a model."""
