"""Security smells and maintainability of the lines that a change adds."""
