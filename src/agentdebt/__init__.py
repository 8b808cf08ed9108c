"""Measure what coding agents do to a codebase."""
