"""Architectures that go from raw text to interactions."""
