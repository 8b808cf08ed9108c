"""The three research questions, and the account of what was left out."""
