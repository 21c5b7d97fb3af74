"""Committed leaderboard results, as SUITE/RECIPE/seed-N.json."""
