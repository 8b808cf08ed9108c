"""Java: its syntax, the outlines and roles of its files, and what their members say."""
