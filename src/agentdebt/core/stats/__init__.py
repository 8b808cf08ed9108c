"""Statistical tests. This package knows numbers, not studies."""
