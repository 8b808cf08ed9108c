"""From each author's attempts to patches: their trees, statuses, entities and test results."""
