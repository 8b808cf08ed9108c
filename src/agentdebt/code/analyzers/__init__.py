"""The analyzers, which measure the debt of whole repository states, and their engine."""
