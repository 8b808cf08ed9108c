"""The mean behind an answer: its interval, its sign, and how much more would decide it.

Differences of debt are mostly ties, with a few large values, and Student's interval is too narrow
for such. docs/method/statistics.md states the method, and benchmarks/intervals.py measures it.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from agentdebt.core.stats.arms import Codes, Units
from agentdebt.core.stats.clustered import pool
from agentdebt.core.stats.noise import Floats, clean_mean
from agentdebt.core.stats.ranks import fewest_units

MORE, LESS, SAME, UNDECIDED = "more", "less", "same", "undecided"  # the verdicts of an answer
POWER = 0.8  # the chance of a decision at which a study is large enough

Limits = tuple[float, float]

_UNDERSTATED = 1.5  # A sample shows less skewness than there is. Simulations chose this factor.
_GROWTHS = 1.02 ** np.arange(1, 699)  # up to a millionfold


class Bounded(NamedTuple):
    """A mean with its interval, which is NaN where there is none.

    `inference` is `projects` if there are enough to speak of projects like these, and otherwise
    `issues`: a statement about these projects alone. `tied` says that there are enough differences
    and that all are zero. They have no interval, since nothing in them tells how large a rare
    exception would be. `error` is the mean's standard error.
    """

    n: int
    projects: int
    mean: float
    low: float
    high: float
    inference: str
    tied: bool = False
    error: float = math.nan


class _Reach(NamedTuple):
    """How far an interval reaches down and up from the mean, and the standard error behind it."""

    down: float
    up: float
    error: float = 0.0


def bounded_mean(sample: Units, alpha: float, limits: Limits = (-math.inf, math.inf)) -> Bounded:
    """Return the mean, in which every unit weighs the same, with an interval within the limits."""
    values, (_, projects) = sample.values, np.unique(sample.projects, return_inverse=True)
    n, count, fewest = len(values), int(projects.max(initial=-1)) + 1, fewest_units(2, alpha)
    mean = float(values[0]) if n and not np.ptp(values) else clean_mean(values)
    found = Bounded(n, count, mean, math.nan, math.nan, "projects" if count >= fewest else "issues")
    if n < fewest:
        return found
    # An unseen score may lie anywhere in its range. Of a difference we know only those seen.
    size = limits[1] if limits[0] == 0 and math.isfinite(limits[1]) else float(abs(values).max())
    if not size:
        return found._replace(tied=True)
    deviations, unseen = values - mean, 1 - (alpha / 2) ** (1 / n)
    strata = projects if found.inference == "issues" else np.zeros_like(projects)
    reach = _widest(
        _over_issues(deviations, strata, alpha),
        _Reach(unseen * (mean - max(-size, limits[0])), unseen * (min(size, limits[1]) - mean)),
    )
    if math.isfinite(limits[1] - limits[0]):
        most = _at_most(mean, n, alpha, limits)
        reach = reach._replace(down=min(reach.down, most.down), up=min(reach.up, most.up))
    if found.inference == "projects":
        reach = _widest(reach, _over_projects(deviations, projects, alpha))
    low, high = float(max(mean - reach.down, limits[0])), float(min(mean + reach.up, limits[1]))
    # Values that all have one sign say no less than if all were as small as the smallest.
    kept = 2 * (alpha / 2) ** (1 / (count if found.inference == "projects" else n)) - 1
    low = max(low, kept * float(values.min())) if values.min() > 0 else low
    high = min(high, kept * float(values.max())) if values.max() < 0 else high
    return found._replace(low=min(low, mean), high=max(high, mean), error=reach.error)


def sign_of(found: Bounded, margin: float) -> str:
    """Return `higher`, `lower`, `same` or `undecided`."""
    if found.low > 0:
        return "higher"
    if found.high < 0:
        return "lower"
    return SAME if found.tied or -margin <= found.low <= found.high <= margin else UNDECIDED


def still_needed(found: Bounded, margin: float, alpha: float) -> tuple[int | None, int | None]:
    """Return how many more units in these projects, or more projects, would probably decide.

    The one that does not apply, or cannot be estimated, is None. Both are if it is decided.
    """
    if sign_of(found, margin) != UNDECIDED:
        return None, None
    if math.isnan(found.low):
        return fewest_units(2, alpha) - found.n, None
    more = more_to_decide(found, margin, alpha)
    return (more, None) if found.inference == "issues" else (None, more)


def more_to_decide(found: Bounded, margin: float, alpha: float) -> int | None:
    """Return how many more issues or projects, as the inference has it, give the chance `POWER`.

    It is None if not even a million times as many would.
    """
    size = found.n if found.inference == "issues" else found.projects
    sizes = np.ceil(size * _GROWTHS)
    enough = sizes[chance_of_deciding(found, margin, alpha, sizes / size) >= POWER]
    return int(enough[0]) - size if len(enough) else None


def chance_of_deciding(
    found: Bounded, margin: float, alpha: float, growth: ArrayLike = 1
) -> Floats:
    """Return the chance that a study `growth` times as large decides, if this mean is the truth.

    Its interval is that of a symmetric sample of that size, plus what this one's has beyond that
    for its skewness and for the unseen. That part shrinks in proportion to the size.
    """

    def symmetric(times: Floats | float) -> Floats:
        n, projects = found.n * times, found.projects * times
        errors = _errors(n - 1, _hidden(n), alpha)
        if found.inference == "projects":
            errors = np.maximum(errors, _errors(projects - 1, 0, alpha))
        return np.asarray(errors * found.error / np.sqrt(times))

    times = np.asarray(growth, dtype=float)
    error, now, then = found.error / np.sqrt(times), symmetric(1), symmetric(times)
    down, up = (
        then + (reach - now) / times for reach in (found.mean - found.low, found.high - found.mean)
    )

    def below(mean: Floats) -> Floats:
        with np.errstate(divide="ignore", invalid="ignore"):  # A constant has no error.
            return np.asarray(special.ndtr((mean - found.mean) / error))

    # The interval holds zero if the mean is between -up and down, and may then fit the margin.
    fitting = below(np.minimum(margin - up, down)) - below(np.maximum(down - margin, -up))
    return np.asarray(1 - below(down) + below(-up) + np.maximum(fitting, 0))


def _over_issues(deviations: Floats, strata: Codes, alpha: float) -> _Reach:
    """Return the reach for independent issues, which vary around the mean of their own stratum."""
    n, sizes = len(deviations), np.bincount(strata)
    # A stratum of one has no spread of its own, so it is measured from the mean of all.
    centres = np.where(sizes > 1, np.bincount(strata, deviations) / sizes, 0)
    terms = (deviations - centres[strata]) * np.sqrt(sizes / np.maximum(sizes - 1, 1))[strata] / n
    error, freedom = math.sqrt(np.square(terms).sum()), n - max(int((sizes > 1).sum()), 1)
    down, up = error * _errors(freedom, _skewness(terms) + _hidden(n), alpha)
    return _Reach(down, up, error)


def _over_projects(deviations: Floats, projects: Codes, alpha: float) -> _Reach:
    """Return the reach for independent projects."""
    sizes, sums = (np.bincount(projects, own).astype(float) for own in (None, deviations))
    _, error, freedom = pool(sums / sizes, sizes)
    down, up = error * _errors(freedom, _skewness(sums), alpha)
    return _Reach(down, up, error)


def _errors(freedom: ArrayLike, skewness: ArrayLike, alpha: float) -> Floats:
    """Return how many standard errors an interval reaches, to a side to which the mean is skewed.

    As in Wilson's interval, the end is tested with the variance that a mean there would have, which
    is larger by the skewness for each error. Without skewness, this is Student's quantile.
    """
    t = special.stdtrit(freedom, 1 - alpha / 2)
    pull = t * np.asarray(skewness) / 2
    return np.asarray(t * (pull + np.hypot(pull, 1)))


def _skewness(terms: Floats) -> Floats:
    """Return how skewed the sum of these terms is, downwards and upwards. One of the two is 0."""
    spread = math.sqrt(np.square(terms).sum())
    shares = terms / spread if spread else terms
    skewness = _UNDERSTATED * (shares * shares * shares).sum()
    return np.maximum([-skewness, skewness], 0)


def _hidden(n: Floats | float) -> Floats | float:
    """Return the skewness of their mean that n values may fail to show: two standard errors."""
    return 2 * math.sqrt(6) / n


def _at_most(mean: float, n: int, alpha: float, limits: Limits) -> _Reach:
    """Return Wilson's reach, which is that of values that all lie at the limits."""
    width, pull = limits[1] - limits[0], float(special.stdtrit(n - 1, 1 - alpha / 2)) ** 2 / n
    share = min(max((mean - limits[0]) / width, 0), 1)
    half, shift = math.sqrt(pull * (share * (1 - share) + pull / 4)), pull * (0.5 - share)
    return _Reach(width * (half - shift) / (1 + pull), width * (half + shift) / (1 + pull))


def _widest(first: _Reach, second: _Reach) -> _Reach:
    return _Reach(*map(max, first, second))
