"""What a model has learnt, as tables, plots and formulas."""
