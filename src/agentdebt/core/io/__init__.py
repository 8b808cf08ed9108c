"""Reading users' files and the answers of web services."""
