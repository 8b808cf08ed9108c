"""The evaluation, in which models review changes whose real reviews they have not seen."""
