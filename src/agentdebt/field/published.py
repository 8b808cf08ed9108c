"""What Kraishan found in 37,623 pull requests (arXiv 2609.17598, and its replication package)."""

from agentdebt.field.config import HUMAN
from agentdebt.field.tables import ALL_AGENTS

_COHORTS = "OpenAI_Codex", "Devin", "Copilot", "Cursor", "Claude_Code", HUMAN
_PERCENT = {
    "revert_word": (6.1, 14.5, 12.5, 11.4, 10.5, 11.5),
    "revert_marked": (4.4, 10.1, 5.2, 8.8, 3.9, 6.8),
    "revert_named": (0.3, 0.8, 0.9, 0.7, 0.4, 0.5),
    "any_smell": (2.5, 4.1, 2.7, 1.6, 9.5, 4.6),
}

# By measure and cohort.
MEANS = {
    (measure, cohort): round(percent / 100, 3)
    for measure, row in _PERCENT.items()
    for cohort, percent in zip(_COHORTS, row, strict=True)
} | {("reviews", "Copilot"): 3.60, ("change_requests", "Copilot"): 0.43}
MEDIANS = {
    ("hours_to_review", cohort): hours
    for cohort, hours in zip(_COHORTS[:-1], (2.3, 1.0, 1.4, 3.6, 12.6), strict=True)
}
# By measure, variant and cohort. The adjusted ones are the author's later checks.
ODDS_RATIOS = {
    ("revert_word", "published", "OpenAI_Codex"): 0.50,
    ("revert_word", "published", "Devin"): 1.31,
    ("revert_word", "within_repository", "OpenAI_Codex"): 0.77,
    ("revert_word", "within_repository", "Devin"): 0.99,
    ("any_smell", "published", ALL_AGENTS): 0.63,
    ("any_smell", "size_adjusted", ALL_AGENTS): 0.86,
}
