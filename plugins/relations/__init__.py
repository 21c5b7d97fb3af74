"""Architectures that classify pairs of given mentions."""
