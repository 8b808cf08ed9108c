"""The file by which a repository says that a program generated it."""

# The generator leaves this file at the top of its projects, so that the label follows the data.
SYNTHETIC_MARKER = "SYNTHETIC-PROJECT.txt"
