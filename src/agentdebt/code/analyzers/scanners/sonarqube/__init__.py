"""Debt, smells and measures from a real SonarQube: the user's server, or a private one."""
