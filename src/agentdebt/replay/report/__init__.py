"""Replay's page, figures and files for a paper, made from the result tables alone."""
