"""What all sections of a study file share."""
