"""What the commands print. These files are slow to import, so a command does that late."""
