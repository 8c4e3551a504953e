"""The official leaderboard: building it, verifying it, and its pages."""
