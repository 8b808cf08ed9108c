"""The measures of people's reviews of a pull request."""

from datetime import timedelta

from agentdebt.core.tables.table import Row
from agentdebt.field.pull_request import PullRequest
from agentdebt.field.tables import MEASURED


def measure_reviews(pull: PullRequest) -> Row:
    """Return the number of human reviews and change requests, and the wait for the first.

    As published, only pull requests that a person reviewed have values. A pending review has no
    date, and is not counted.
    """
    if isinstance(pull.reviews, str):
        return {"review_status": pull.reviews}
    dates = [review.submitted for review in pull.reviews if review.by_human and review.submitted]
    if not dates:
        return {"review_status": "truncated_list" if pull.more_reviews else "no_human_review"}
    assert pull.created
    hours = (min(dates) - pull.created) / timedelta(hours=1)
    return {
        "review_status": "measured_in_part" if pull.more_reviews else MEASURED,
        "reviews": len(dates),
        "change_requests": sum(r.by_human and r.state == "CHANGES_REQUESTED" for r in pull.reviews),
        "hours_to_review": hours if hours >= 0 else None,
    }
