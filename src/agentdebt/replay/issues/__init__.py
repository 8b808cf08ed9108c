"""Reading a project's issues from a tracker or from a file."""
