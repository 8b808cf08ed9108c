"""A seeded generator of synthetic Java projects, issues and predictions."""
