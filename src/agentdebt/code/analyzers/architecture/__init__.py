"""The built-in analyzer of the dependencies between files."""
