"""The Replay study: agents fix old issues, and are compared with the humans who did."""
