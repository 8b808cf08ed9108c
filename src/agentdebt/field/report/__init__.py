"""The Field study's part of the report."""
