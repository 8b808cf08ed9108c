"""The Review study, and the reviewer that it measures. It needs the extra `review`."""
