"""The built-in analyzer of size, complexity, object-oriented design and duplication."""
