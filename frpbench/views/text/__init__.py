"""Results and offers in words."""
