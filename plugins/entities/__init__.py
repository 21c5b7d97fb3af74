"""Architectures that find drug names."""
