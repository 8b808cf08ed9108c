"""Patch authors, and what their patches amount to."""
