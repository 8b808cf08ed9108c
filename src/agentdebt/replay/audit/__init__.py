"""RQ1's audit: whether it was an error where a model changed other entities than the human."""
