"""Histories in which a model made the fixes, with all other commits carried on top."""
