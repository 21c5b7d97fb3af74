"""Recipes, and the LightningCLI that fits, validates, tests and predicts with them."""
