"""Synthetic review comments in crc-py-dataset's format, for tests and benchmarks."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

_NOUNS = "parcel", "ticket", "invoice", "ferry", "orchard", "meter", "ledger", "recipe", "berth"
# By category and subcategory: the line that draws the comment, and the comment.
_HABITS = {
    ("functional", "validation"): ("return {0}s[0].{1}", "This crashes if there is no {0}."),
    ("functional", "resource"): ("file = open({0}.{1}_path)", "The {0} file leaks; close it."),
    ("refactoring", "variable naming"): ("tmp2 = {0}.{1}", "Rename this after the {1}."),
    ("documentation", "documentation"): ("# Teh {0} of a {1}", "A typo in the {0} docs."),
    ("discussion", "question"): ("{0}.{1}_mode = LEGACY", "Why does a {0} need this?"),
}


def review_comments(count: int, seed: int, fidelity: float = 1.0) -> Iterator[dict[str, Any]]:
    """Two to a pull request. `fidelity` is how often the code is sure to fit its comment."""
    chance, start = random.Random(seed), datetime(2025, 1, 1, tzinfo=UTC)
    for number in range(count):
        label, other = chance.choices(list(_HABITS), k=2)
        nouns, pull = chance.sample(_NOUNS, 2), number // 2 + 1
        line = _HABITS[label if chance.random() < fidelity else other][0].format(*nouns)
        before = [
            f"     {n} = load_{n}({chance.randrange(10**4)})" for n in chance.sample(_NOUNS, 3)
        ]
        yield {
            "code": "\n".join([f"@@ -{pull},3 +{pull},4 @@", *before, f"+    {line}"]),
            "comment": _HABITS[label][1].format(*nouns),
            "category": label[0],
            "subcategory": label[1],
            "owner": "synthetic",
            "repo": _NOUNS[pull % 6],
            "pr_number": pull,
            "file_path": f"src/{nouns[0]}.py",
            "comment_id": 10**6 + number,
            "comment_created_at": (start + timedelta(hours=number)).isoformat(),
            "synthetic": True,
        }
