"""`validate`: what looks wrong in a table of tests."""
