"""The authors of patches: the study's models, and the human."""

import re

HUMAN = "human"


def chained_name(model: str) -> str:
    """Return the name under which a model's chained attempts are counted."""
    return f"{model} (chained)"


def split_repetition(name: str) -> tuple[str, int]:
    """Split an author's name into its model and repetition: `m~2` is the second of `m`."""
    match = re.fullmatch(r"(.+)~([2-9]|[1-9]\d+)", name)
    return (match[1], int(match[2])) if match else (name, 1)
