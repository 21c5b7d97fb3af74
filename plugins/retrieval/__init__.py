"""Architectures that rank abstracts."""
