"""Figures, sentences and the HTML page, made from the result tables alone."""
