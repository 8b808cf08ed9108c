"""Agents that the workflow runs itself. Each attempt imports this, so it stays clear of pandas."""
