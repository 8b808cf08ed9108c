"""The debt that one change adds and removes, for the command `debt`."""
