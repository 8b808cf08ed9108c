"""Outside tools that read a whole repository at a time."""
