"""Models behind OpenAI-compatible endpoints, and what they cost."""
