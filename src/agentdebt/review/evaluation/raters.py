"""What the raters found, and how far the measures agree with them."""

from collections.abc import Iterator
from itertools import combinations

import pandas as pd

from agentdebt.core.rating.agreement import scale_agreement
from agentdebt.core.rating.config import ADJUDICATION
from agentdebt.core.tables.table import Row
from agentdebt.review.tables import ALL, METRICS

_TOGETHER = "raters"
_KEY = ["model", "k", "id", "case"]


def agreement_rows(ratings: pd.DataFrame, scores: pd.DataFrame) -> Iterator[Row]:
    """Yield the agreement of each measure with the raters, and of the raters with each other.

    A comment that two models both wrote was one case for the raters, and counts once.
    """
    if ratings.empty:
        return
    given = _by_rater(ratings, "score")
    raters = [name for name in given if name != _TOGETHER]
    both = given.reset_index().merge(scores, on=_KEY[:3]).drop_duplicates("case")
    sides = [(metric, _TOGETHER) for metric in METRICS] + [("judge", name) for name in raters]
    for one, other in (*sides, *combinations(raters, 2)):
        if len(own := both[[one, other]].dropna().to_numpy(float)):
            row = {"rater": one, "against": other} | scale_agreement(*own.T)._asdict()
            yield row if one not in METRICS[1:] else row | {"quadratic_kappa": None}


def rated_rows(ratings: pd.DataFrame) -> Iterator[Row]:
    """Yield the raters' mean score and rate of fabrications, overall and by model and k."""
    if ratings.empty:
        return
    found = pd.DataFrame({n: _by_rater(ratings, n)[_TOGETHER] for n in ("score", "fabrication")})
    for (model, k), own in [((ALL, None), found), *found.groupby(["model", "k"])]:
        yield {
            **{"model": model, "k": k, "drawn": len(own)},
            **{"scored": own["score"].count(), "score": own["score"].mean()},
            "checked": own["fabrication"].count(),
            "hallucination_rate": own["fabrication"].mean(),
        }


def _by_rater(ratings: pd.DataFrame, question: str) -> pd.DataFrame:
    """Return a column of answers for each rater, and one of their mean once all have answered.

    Where they differ, an adjudicated answer replaces the mean.
    """
    asked = ratings[ratings["question"] == question]
    given = asked.pivot(index=_KEY, columns="rater", values="value").astype(float)
    ruling = given.pop(ADJUDICATION)
    mean = given.mean(axis=1, skipna=False)
    is_ruled = ruling.notna() & mean.notna() & (given.nunique(axis=1) > 1)
    return given.assign(**{_TOGETHER: mean.mask(is_ruled, ruling)})
