"""Sources of issues."""
