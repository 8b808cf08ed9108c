"""Debt metrics of whole repository states, folded from facts about single files."""
