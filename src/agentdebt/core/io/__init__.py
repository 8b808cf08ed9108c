"""Reading users' files and other services' answers."""
