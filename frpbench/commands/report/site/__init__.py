"""The static site that `frpbench report` writes."""
