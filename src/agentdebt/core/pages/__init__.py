"""Offline pages that show issues and diffs, whatever those contain."""
