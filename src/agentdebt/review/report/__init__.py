"""The Review study's part of the report."""
