"""The programming languages that are read."""
