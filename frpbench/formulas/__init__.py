"""A formula as one tree, which is read from its function, evaluated, and printed."""
