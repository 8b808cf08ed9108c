"""What the studies share, and what knows nothing of source code."""
