"""Run suites, store their results, and rank, verify, compare and render them."""
