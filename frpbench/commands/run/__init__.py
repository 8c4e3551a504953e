"""`run`, `export` and `score`."""
