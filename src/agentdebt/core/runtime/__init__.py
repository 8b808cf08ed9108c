"""What surrounds a job: its messages, processes, caches and outside tools."""
