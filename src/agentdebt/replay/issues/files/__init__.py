"""Issues from files that were exported from a tracker or come with a data set."""
