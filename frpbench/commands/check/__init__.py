"""`check`: whether a contribution is ready for the leaderboard."""
