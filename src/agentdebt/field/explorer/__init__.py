"""The explorer of pull requests and lone commits, and the list behind it."""
