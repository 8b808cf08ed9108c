"""Synthetic pull requests whose outcomes cluster by file and by repository."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from agentdebt.field.answers import answer_of

OUTCOMES = "rate", "rare", "marked", "count", "share", "heavy", "sparse", "spread"
# The typical number of pull requests in a repository, by the number of repositories.
TYPICAL = {1: 400, 3: 200, 6: 150, 30: 60}


class Design(NamedTuple):
    repositories: int
    outcome: str
    confounded: bool = False  # whether agents get the larger changes
    share: float = 0.2  # about how many of the pull requests are the agent's
    effect: float = 1  # the factor on the agent's outcomes
    varying: float = 0  # how far each repository's factor lies above or below that
    scale: float = 1  # the factor on the number of pull requests


def simulate(design, random):
    """The hottest file has a sixth of its pull requests, and agents favour some files."""
    count = design.repositories
    typical = design.scale * TYPICAL[count]
    lengths = np.ceil(typical * random.lognormal(0, 0.5, count)).astype(int)
    repositories = np.repeat(np.arange(count), lengths)
    n = len(repositories)
    ranks = ((lengths[repositories] / 2 + 1) ** random.random(n)).astype(int)  # Zipf's law
    files = np.unique(repositories * n + ranks, return_inverse=True)[1]

    def shared(by_repository, by_file):
        own = by_repository * random.normal(size=count)[repositories]
        return own + by_file * random.normal(size=files.max() + 1)[files]

    logs = shared(0.4, 0.6) + 1.3 * random.normal(size=n)
    sizes = np.ceil(40 * np.exp(logs))
    leaning = shared(0.5, 1) + 0.8 * design.confounded * logs
    is_agent = random.random(n) < special.expit(1.2 * special.logit(design.share) + leaning)
    factors = design.effect + design.varying * random.uniform(-1, 1, count)[repositories]
    factor, level = np.where(is_agent, factors, 1), np.exp(shared(0.5, 0.8))
    match design.outcome:
        case "rate":  # as a smell, for which each line is a chance
            values = random.random(n) < factor * -np.expm1(-0.002 * level * sizes) / 2
        case "rare":  # as a revert of the pull request itself
            values = random.random(n) < factor * 0.015 * level * (sizes / 40) ** 0.2
        case "marked":  # as a revert of anything, which marks much of a file's pull requests
            is_marked = shared(0.4, 1) + 0.2 * logs > 0.8
            values = is_marked & (random.random(n) < factor / 2)
        case "count":  # as churn, which is highest in hot files
            mean = 10 * level * (sizes / 40) ** 0.2 / np.sqrt(ranks)
            values = random.poisson(factor * mean * random.gamma(3, 1 / 3, n))
        case "share":  # as the share of lines that are rewritten
            mean = factor * special.expit(np.log(level) + 0.3 * logs - 0.5) / 2
            values = random.beta(mean / 2, (1 - mean) / 2)
        case "heavy":  # as a change in complexity: mostly zero, of either sign, growing with size
            amount = np.ceil(0.03 * level * sizes * random.lognormal(0, 1, n))
            signs = random.choice([1, -1], n, p=[0.8, 0.2])
            values = factor * signs * amount * (random.random(n) < 0.6 * sizes / (sizes + 40))
        case "sparse":  # as duplicated lines: none in most changes, and then many
            values = factor * (random.random(n) < -np.expm1(-0.0004 * level * sizes))
            values *= np.ceil(20 * random.lognormal(0, 1, n))
        case "spread":  # the same mean, but the agent's values lie twice as far from it
            noise = np.log(level) + random.normal(size=n) * np.where(is_agent, 2, 1)
            values = factor + 0.3 * logs + noise
    columns = {"value": values, "first": is_agent, "size": sizes}
    rows = pd.DataFrame(columns, dtype=float).assign(repository=repositories, main_file=files)
    if design.outcome in ("heavy", "sparse"):
        return rows.assign(value=100 * values / sizes, weight=np.minimum(sizes, 100))
    return rows


def answers(design, studies, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(answer_of(simulate(design, random), 0.05, 0.2) for _ in range(studies))
