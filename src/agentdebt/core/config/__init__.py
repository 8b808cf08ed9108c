"""Reading and checking a study file, and the kinds of key that its sections share."""
