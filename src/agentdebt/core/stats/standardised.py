"""Comparing rates, with a bootstrap that draws whole clusters."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special, stats

from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.outcome import Outcome

# All of four clusters lie on one side of the truth too often for any interval to hold.
FEWEST_CLUSTERS = 5

_DRAWS = 5000
_AT_ONCE = 250


class Gap(NamedTuple):
    rate: float
    rate_against: float
    gap: float
    gap_low: float | None
    gap_high: float | None


class Ranked(NamedTuple):
    rate: float
    rank: int
    rate_low: float | None = None
    rate_high: float | None = None
    rank_held: float | None = None
    order_held: float | None = None


def sign_test(higher: int, lower: int) -> Outcome:
    """Run the two-sided sign test on the counts of discordant pairs."""
    if not (n := higher + lower):
        return Outcome(0, higher=0, lower=0, not_testable="no couple is discordant")
    return Outcome(
        n, "sign", p=float(stats.binomtest(higher, n).pvalue), higher=higher, lower=lower
    )


def standardised_gap(groups: Groups, clusters: NDArray[np.intp], alpha: float, seed: int) -> Gap:
    """Return both groups' rates and their gap, standardised to the pooled mix of strata.

    Only strata that have both groups count. With a single stratum, these are the crude rates.
    """
    counts = _counts(
        clusters, 2 * groups.strata + ~groups.in_first, groups.values, 2 * groups.strata.max() + 2
    )

    def rates(totals: Floats) -> Floats:
        """Return each sample's two rates, from totals by stratum, group, and size or events."""
        sizes, events = np.moveaxis(totals.reshape(len(totals), -1, 2, 2), -1, 0)
        weights = sizes.sum(axis=2, keepdims=True) * sizes.all(axis=2, keepdims=True)
        with np.errstate(invalid="ignore"):
            return np.asarray((weights * events / np.maximum(sizes, 1)).sum(1) / weights.sum(1))

    first, second = rates(counts.sum(axis=0, keepdims=True))[0].tolist()
    if len(counts) < FEWEST_CLUSTERS:
        return Gap(first, second, first - second, None, None)
    gaps = rates(_resampled(counts, seed)) @ [1, -1]
    return Gap(first, second, first - second, *_interval(gaps, len(counts), alpha))


def ranked_rates(
    events: Floats, kinds: NDArray[np.intp], clusters: NDArray[np.intp], alpha: float, seed: int
) -> list[Ranked]:
    """Return the rate and the rank of each kind, and how often resampling keeps the ranks.

    Kinds are numbered from 0. The highest rate has rank 1.
    """
    counts = _counts(clusters, kinds, events, kinds.max() + 1)
    sizes, ones = counts.sum(axis=0).T
    rates, ranks = (ones / sizes).tolist(), stats.rankdata(-ones / sizes, "min")
    if len(counts) < FEWEST_CLUSTERS:
        return [Ranked(rate, int(rank)) for rate, rank in zip(rates, ranks, strict=True)]
    totals = _resampled(counts, seed)
    with np.errstate(invalid="ignore"):
        drawn = totals[..., 1] / totals[..., 0]
    held = stats.rankdata(-drawn, "min", axis=1, nan_policy="omit") == ranks
    present = (counts[..., 0] > 0).sum(axis=0)
    return [
        Ranked(
            rate,
            int(ranks[at]),
            *_interval(drawn[:, at], present[at], alpha),
            held[:, at].mean(),
            held.all(axis=1).mean(),
        )
        for at, rate in enumerate(rates)
    ]


def _counts(clusters: NDArray[np.intp], cells: NDArray[np.intp], events: Floats, n: int) -> Floats:
    """Return the number of units and of events, by cluster and cell."""
    _, places = np.unique(clusters, return_inverse=True)
    counts = np.zeros((places.max() + 1, n, 2))
    np.add.at(counts, (places, cells), np.column_stack([np.ones(len(events)), events]))
    return counts


def _resampled(counts: Floats, seed: int) -> Floats:
    random, n = np.random.default_rng(seed), len(counts)
    times = (random.multinomial(n, [1 / n] * n, _AT_ONCE) for _ in range(_DRAWS // _AT_ONCE))
    return np.concatenate([np.tensordot(own, counts, 1) for own in times])


def _interval(drawn: Floats, n: int, alpha: float) -> tuple[float | None, float | None]:
    """Return a percentile interval, widened by Student's t for few clusters (after Hesterberg).

    There is none if nothing varies, since a point would pass for certainty.
    """
    known = drawn[~np.isnan(drawn)]
    if n < FEWEST_CLUSTERS or np.ptp(known) < 1e-12:
        return None, None
    tail = special.ndtr(math.sqrt(n / (n - 1)) * stats.t.ppf(alpha / 2, n - 1))
    low, high = np.quantile(known, [tail, 1 - tail])
    return float(low), float(high)
