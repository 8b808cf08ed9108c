"""The study file as a whole, with all three studies' keys, tables and protocol."""
