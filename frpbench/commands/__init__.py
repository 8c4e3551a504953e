"""One package for each command that a user types."""
