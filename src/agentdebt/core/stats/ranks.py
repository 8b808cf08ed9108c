"""Ranks, and the distributions of their sums.

SciPy has these tests too, but hides the ranks, which the tests across projects need, and spends a
millisecond on each of the tens of thousands of calls.
"""

import math
from collections import Counter
from itertools import combinations

import numpy as np
from scipy import special

from agentdebt.core.stats.noise import Floats

_STEPS = 1 << 14

_FEW_BLOCKS = 30  # Beyond, the least p is under 2e-9.


def signed_ranks(differences: Floats) -> Floats:
    """Rank the differences by size, with their signs. Ties share a rank, and zeros get 0."""
    changed = np.flatnonzero(differences)
    _, size, counts = np.unique(abs(differences[changed]), return_inverse=True, return_counts=True)
    ranks = np.zeros(len(differences))
    ranks[changed] = np.copysign((counts.cumsum() - (counts - 1) / 2)[size], differences[changed])
    return ranks


def sign_flip_p(terms: Floats) -> float:
    """Return how often random signs give a sum this far from zero. Terms are multiples of 1/2.

    Large terms are first scaled down and rounded up, whatever their sign. The test of those is
    still exact, and needs no random draws.
    """
    doubled = 2 * terms[terms != 0]
    scale = _STEPS / max(abs(doubled).sum(), _STEPS)
    steps = np.ceil(abs(doubled) * scale).astype(int)
    observed = min(steps[doubled > 0].sum(), steps[doubled < 0].sum())
    chance = np.zeros(observed + 1)  # that the terms with a plus sign add up to each value
    chance[0] = 1
    for step in steps:
        chance[step:] += chance[:-step]
        chance /= 2
    return min(1.0, 2 * float(chance.sum()))


def signed_rank_p(ranks: Floats) -> float:
    """Return the p-value of Wilcoxon's signed-rank test, which is exact where SciPy's is.

    Zeros are dropped first, since they would force the normal approximation.
    """
    ranks = ranks[ranks != 0]
    if len(ranks) <= 13 or (len(ranks) <= 50 and len(set(abs(ranks))) == len(ranks)):
        return sign_flip_p(ranks)
    return float(2 * special.ndtr(-abs(ranks.sum()) / math.sqrt(np.square(ranks).sum())))


def centred_ranks(blocks: Floats) -> Floats:
    """Rank the arms (rows) within each unit (column), and subtract the mean rank."""
    ranks = np.zeros(blocks.shape)
    for first, second in combinations(range(len(blocks)), 2):
        half = np.sign(blocks[first] - blocks[second]) / 2
        ranks[first] += half
        ranks[second] -= half
    return ranks


def friedman(blocks: Floats) -> tuple[float, float]:
    """Return Friedman's statistic, corrected for ties, and its p-value."""
    ranks, freedom = centred_ranks(blocks), len(blocks) - 1
    spread = np.square(ranks).sum()
    q = float(freedom * np.square(ranks.sum(axis=1)).sum() / spread) if spread else 0.0
    return q, max(float(special.chdtrc(freedom, q)), _least_exact_p(ranks))


def _least_exact_p(ranks: Floats) -> float:
    """Return a lower bound on the exact p-value of Friedman's test.

    With few blocks that vary, and ties in those, chi-squared claims more than the data can. Any
    relabelling of the arms gives the same statistic, so at least that many arrangements do.
    """
    varying = np.flatnonzero(ranks.any(axis=0))
    if not 0 < len(varying) <= _FEW_BLOCKS:
        return 0.0
    ways = [
        math.factorial(len(block)) // math.prod(map(math.factorial, Counter(block).values()))
        for block in ranks[:, varying].T.tolist()
    ]
    return max(ways) / math.prod(ways)


def fewest_units(arms: int, alpha: float) -> int:
    """Return the fewest units with which a rank test can reach alpha, even if all agree."""
    bound = 1 - math.log(alpha) / math.lgamma(arms + 1)
    if arms > 2:  # Friedman's p is approximate, and its statistic at most units * (arms - 1).
        bound = max(bound, special.chdtri(arms - 1, alpha) / (arms - 1))
    return math.floor(bound + 1e-9) + 1


def too_few(n: int, units: str, arms: int, alpha: float) -> str | None:
    """Return a reason for not testing if `n` is too few for a rank test, and otherwise None."""
    if n >= (needed := fewest_units(arms, alpha)):
        return None
    return f"too few {units}: {n}, where a rank test needs {needed} to reach p < {alpha:g}"
