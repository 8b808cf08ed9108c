"""Git's plumbing, on the workflow's own object stores."""
