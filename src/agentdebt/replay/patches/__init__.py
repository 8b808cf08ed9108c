"""What each author's patches amount to."""
