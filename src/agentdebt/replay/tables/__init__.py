"""The tables of the Replay study."""
