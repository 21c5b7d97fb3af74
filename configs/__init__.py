"""Recipes, suites and published figures."""
