"""The report's part on build-verify pairs."""
