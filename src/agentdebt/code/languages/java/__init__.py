"""What Java source declares, and what a change to it touches."""
