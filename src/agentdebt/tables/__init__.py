"""Every result table's schema, and how tables are written and read."""
