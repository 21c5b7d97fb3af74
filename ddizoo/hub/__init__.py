"""The checkpoint format, model cards, loading and publishing."""
