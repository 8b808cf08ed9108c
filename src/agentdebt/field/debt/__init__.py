"""The debt of landed changes, measured as Replay measures a patch, and who owns it today."""
