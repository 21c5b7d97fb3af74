"""Architectures that find the interactions of a label's own drug."""
