# What the rules of the Review study share.

from agentdebt.core.runtime import user_messages
from agentdebt.review import tables as review_tables
from agentdebt.review.extra import require_extra

with user_messages.exit_on_user_error():
    require_extra()

REVIEW = STUDY.review
REVIEW_CORPUS = {"corpus": review_tables.CORPUS.file, "vectors": "results/review/vectors.npy"}


def review_keys(*names):
    """Return a function that gives these settings. In plain text, braces would be wildcards."""
    return lambda _: REVIEW.model_dump(mode="json", include=set(names))
