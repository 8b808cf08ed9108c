"""What is known about source code: its languages, its analyzers, and changes to it."""
