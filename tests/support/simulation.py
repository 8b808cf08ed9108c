"""Simulated studies with a known truth, put through the real tests to see how often they reject."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.random import Generator, default_rng
from scipy import special

from agentdebt.core.stats.arms import Arms, Units
from agentdebt.core.stats.calibrated import (
    Thresholds,
    calibrate_family,
    calibrate_mean,
    calibrate_pair,
    calibrate_trends,
)
from agentdebt.core.stats.family import compare_family
from agentdebt.core.stats.noise import Floats
from agentdebt.core.stats.trend import Trends, interaction, slope
from agentdebt.replay.compounding.contrasts import Summaries, summarise
from agentdebt.replay.compounding.inference import across_projects

ALPHA = 0.05

_AUTHORS = ["human", "a", "b", "c"]
_CONTRASTS = [(model, "human") for model in _AUTHORS[1:]]


class Setting(Protocol):
    def p_values(self, random: Generator) -> Mapping[str, float | None]:
        """Of one study, by test. Unadjusted."""


@dataclass(frozen=True)
class Tasks:
    """RQ2. Each author has a leaning of its own in each project, which is zero on average."""

    projects: int = 30
    tasks: int = 100  # in a project; their median if `unequal`
    correlation: float = 0.0  # within a project, on the latent normal scale
    unequal: bool = False
    effect: float = 0.0  # of the model `a`, on that scale
    equivalence: float = 0.2

    def p_values(self, random: Generator) -> dict[str, float | None]:
        arms, first = self._draw(random), _CONTRASTS[0]
        registered = compare_family(arms, _CONTRASTS, ALPHA)
        calibrated = calibrate_family(arms, [first], Thresholds(ALPHA, self.equivalence))
        return {
            "registered contrast": registered[first].p,
            "project sign flip": calibrated[first].p_calibrated,
            "registered omnibus": registered[None].p,
            "project Friedman": calibrated[None].p_calibrated,
            "equivalence": calibrated[first].p_equivalence,
        }

    def at_the_margin(self) -> "Tasks":
        """With the true effect as the margin, which is where a test of equivalence has its null."""
        population = replace(self, projects=2_000_000, tasks=1, unequal=False)._draw(default_rng(0))
        differences = population.pairs(_CONTRASTS[0]).values
        return replace(self, equivalence=float(differences.mean() / differences.std()))

    def _draw(self, random: Generator) -> Arms:
        sizes = self.tasks * random.lognormal(0, self.unequal, self.projects)
        projects = np.repeat(np.arange(self.projects), np.ceil(sizes).astype(int))
        leanings = random.normal(0, self.correlation**0.5, (len(_AUTHORS), self.projects))
        latent = random.normal(leanings[:, projects], (1 - self.correlation) ** 0.5)
        latent[1] += self.effect
        return Arms(_AUTHORS, _zero_inflated(latent), projects=projects)


@dataclass(frozen=True)
class Releases:
    """RQ3. The human's metric grows along a line, with noise; three models are injected."""

    projects: int = 30
    releases: int = 20  # their median if `unequal`
    tasks: int = 10  # in a release
    noise: float = 1.0  # the standard deviation around the line
    slopes: float = 0.0  # that of the lines' slopes
    unequal: bool = False
    zero_inflated: bool = False  # RQ2's changes, instead of normal ones
    effect: float = 0.0  # per task

    def p_values(self, random: Generator) -> dict[str, float | None]:
        lengths = self.releases * random.lognormal(0, 0.7 * self.unequal, self.projects)
        drawn = [self._project(random, max(round(length), 3)) for length in lengths]
        times = [np.arange(values.shape[1]) for values in drawn]
        fitted = [[slope(t, arm) for arm in own] for t, own in zip(times, drawn, strict=True)]
        arms, pooled = Arms(["models", "human", "a"], np.transpose(fitted)), ("models", "human")
        projects = np.repeat(np.arange(self.projects), [len(time) for time in times])
        trends = Trends(np.hstack(drawn)[:2], np.hstack(times).astype(float), projects)
        thresholds, single = Thresholds(ALPHA, 0.2), arms.pairs(_CONTRASTS[0])
        return {
            "registered slopes": compare_family(arms, [pooled], ALPHA, omnibus=False)[pooled].p,
            "registered mixed model": interaction(trends, ALPHA).p,
            "cluster-robust": calibrate_trends(trends, thresholds).p_calibrated,
            "one model's sign flip": calibrate_pair(single, thresholds).p_calibrated,
        }

    def _project(self, random: Generator, releases: int) -> Floats:
        """The trajectories of the models' mean, the human and the first model."""
        line = random.normal(1000, 100) + random.normal(5, self.slopes) * np.arange(releases)
        human = random.normal(line, self.noise)
        changes = random.normal(size=(len(_AUTHORS), releases, self.tasks))
        changes = _zero_inflated(changes) if self.zero_inflated else changes
        models = human + (changes[1:] - changes[0] + self.effect).sum(axis=2).cumsum(axis=1)
        return np.array([models.mean(axis=0), human, models[0]])


@dataclass(frozen=True)
class Chains:
    """Compounding. Without an effect, a model's chained and carried histories are exchangeable."""

    projects: int = 20
    tasks: int = 30  # their median; a project's number is lognormal, as is that of its releases
    effect: float = 0.0  # on the latent scale, of a chained patch that meets the model's own code

    def p_values(self, random: Generator) -> dict[str, float | None]:
        found = np.array([self._project(random) for _ in range(self.projects)])[..., 0]
        thresholds, projects = Thresholds(ALPHA, 0.2), np.arange(self.projects)
        by_summary = dict(zip(Summaries._fields, found.T, strict=True))
        slopes = Units(by_summary["slope"], projects)
        tested = {name: across_projects(own, thresholds)["p"] for name, own in by_summary.items()}
        return tested | {"t-test of slopes": calibrate_mean(slopes, thresholds).p_calibrated}

    def _project(self, random: Generator) -> Summaries:
        releases = max(round(30 * random.lognormal(0, 0.7)), 4)
        tasks = math.ceil(self.tasks * random.lognormal(0, 1))
        # The tasks lie in a stretch of the history, with releases before it and after it.
        first, last = np.sort(random.integers(1, releases, 2))
        at = np.sort(random.integers(first, last + 1, tasks))
        # Until the chain has code of its own, and in a fifth of the later steps, it reuses a patch.
        is_new = (random.random(tasks) < 0.8) & (np.arange(tasks) > 0)
        meets = is_new & (random.random(tasks) < 1 - 0.9 ** np.arange(tasks))
        human, issue = random.normal(size=(2, tasks))
        leanings = random.normal(0, 0.05**0.5, (2, 1))
        latent = 0.5**0.5 * issue + leanings + random.normal(0, 0.45**0.5, (2, tasks))
        latent[0] += self.effect * meets
        placed = random.random((2, tasks)) < 0.7
        excess = placed * (_zero_inflated(latent) - _zero_inflated(human))
        # People overwrite a patch after ten releases on average, in half of the tasks in both.
        lives = random.geometric(0.1, (2, tasks))
        lives[0] = np.where(is_new & (random.random(tasks) < 0.5), lives[0], lives[1])
        excess[0] = np.where(is_new, excess[0], excess[1])
        age = np.arange(releases)[:, None, None] - at
        chained, carried = (excess * ((age >= 0) & (age < lives))).sum(axis=2).T
        window = range(at[0] - 1, at[-1] + 1)
        return summarise((chained - carried)[None], np.zeros((1, releases)), window)


def rejection_rates(setting: Setting, studies: int, seed: int) -> dict[str, float]:
    """By test. One that cannot be made does not reject."""
    random = default_rng(seed)
    runs = [setting.p_values(random) for _ in range(studies)]
    return {
        test: sum((p := run[test]) is not None and p < ALPHA for run in runs) / studies
        for test in runs[0]
    }


def _zero_inflated(latent: Floats) -> Floats:
    """Of standard normal values: 60% zeros, and otherwise lognormal(1, 1) rounded up."""
    above = np.minimum(special.ndtr(-latent) / 0.4, 1)
    return np.asarray(np.ceil(np.exp(1 - special.ndtri(above))))
