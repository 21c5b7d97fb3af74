"""Scores, computed on records against all the gold."""
