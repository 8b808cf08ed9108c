"""The service that runs the reviewer behind GitHub's webhook."""
