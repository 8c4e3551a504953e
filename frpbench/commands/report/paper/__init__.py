"""The results section of a paper, as LaTeX and as a Word file."""
