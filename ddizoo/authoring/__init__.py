"""For plugin authors: a scaffold and the contract tests."""
