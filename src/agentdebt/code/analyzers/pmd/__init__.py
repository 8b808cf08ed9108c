"""Rule violations, from the real PMD."""
