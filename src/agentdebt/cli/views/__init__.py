"""What the commands print. These modules are slow to import, so commands import them late."""
