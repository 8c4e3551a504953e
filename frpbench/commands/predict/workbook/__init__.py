"""Workbooks whose equations are live cell formulas: a checked schedule, and the calculator of one equation."""
