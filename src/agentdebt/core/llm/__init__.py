"""Asking models behind OpenAI-compatible endpoints, and counting what that costs."""
