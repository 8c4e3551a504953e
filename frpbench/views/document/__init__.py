"""Headings, text, tables and figures, and their writers for Word and LaTeX."""
