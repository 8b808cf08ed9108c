"""Models review changes whose real reviews they have not seen, and are scored."""
