"""Git's plumbing commands, run on the workflow's own bare repositories."""
