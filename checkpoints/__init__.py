"""The local hub: each folder here is a checkpoint that loads by its name."""
