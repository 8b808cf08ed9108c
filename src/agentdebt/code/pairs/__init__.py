"""Build-verify pairs: whether a change comes with evidence that it was checked, at four levels."""
