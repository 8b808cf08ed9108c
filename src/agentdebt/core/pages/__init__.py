"""Offline HTML pages that show issues and diffs safely, whatever text those contain."""
