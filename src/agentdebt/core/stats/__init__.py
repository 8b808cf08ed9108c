"""Statistical tests and estimates, on plain arrays of numbers."""
