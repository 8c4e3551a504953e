"""The official board: building it, verifying it, and its pages."""
