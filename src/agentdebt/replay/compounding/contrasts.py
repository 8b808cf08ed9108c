"""The differences between a project's trajectories, each summed up in three numbers."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from agentdebt.core.stats.noise import Floats, float_noise
from agentdebt.core.tables.table import Row
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.compounding.differences import Course, Differences, Name
from agentdebt.replay.tables.chains import ADDED_UP, CARRIED, CHAINED, FIX_WINS, HUNK_WINS, PLACED
from agentdebt.replay.tables.compounding import COMPOUNDS, PAIRED

_PAIRS = (CARRIED, ADDED_UP), (CHAINED, CARRIED)
# A sum has no conflicts, and a history holds only placed patches.
_UNCHANGED_BY = {HUNK_WINS: ADDED_UP, FIX_WINS: ADDED_UP, PLACED: CARRIED}
_ZERO = Course(np.zeros(1), np.array([None]), np.zeros(1))
_NO_PATCH = "no patch stands in place of a fix"
_UNFINISHED = "the chain is unfinished"
_NO_SLOPE = "fewer than two releases around the tasks have a value"


class Summaries(NamedTuple):
    """What is tested of a difference, by metric."""

    slope: Floats
    peak: Floats
    last: Floats


def summarise(difference: Floats, noise: Floats, window: range) -> Summaries:
    """Sum up differences that are given by metric and release. `window` is where the tasks are.

    The slope is of the window alone. Earlier releases would dilute it, and later ones, in which
    people overwrite the model's code, would turn debt that was added into a falling line.
    """
    clean = np.where(abs(difference) <= noise, 0, difference)
    within, time = clean[:, window], np.array(window, dtype=float)
    known = ~np.isnan(within)
    with np.errstate(invalid="ignore"):  # A slope of fewer than two values is 0 / 0.
        centred = known * (time - (known @ time / known.sum(axis=1))[:, None])
        weights = centred / np.square(centred).sum(axis=1, keepdims=True)
    slope = (weights * np.nan_to_num(within)).sum(axis=1)
    slope[abs(slope) <= np.nansum(abs(weights) * (noise[:, window] + float_noise(within)), 1)] = 0
    slope[known.sum(axis=1) < 2] = np.nan
    since = clean[:, window.start :]
    highest, lowest = np.fmax.reduce(since, axis=1), np.fmin.reduce(since, axis=1)
    # A rise and a fall of one size have no sign.
    peak = np.sign(highest + lowest) * np.maximum(highest, -lowest)
    return Summaries(slope, peak, clean[:, -1])


def contrast_rows(differences: Differences, courses: Mapping[Name, Course]) -> pd.DataFrame:
    """Return one project's rows of compounding_slopes.csv, without its name."""
    parts, noise = [], differences.noise
    for key, first, second in _contrasts(courses):
        # A history without any patch equals the human's, and says nothing about the model.
        coverage = np.broadcast_to(np.fmax(first.coverage, second.coverage), differences.shape)
        counts = np.asarray((coverage > 0).any(axis=1, keepdims=True))
        # Its releases so far would give the summaries of another window.
        unfinished = first.unfinished or second.unfinished
        difference = np.where(
            counts & (not unfinished), first.difference - second.difference, np.nan
        )
        found = summarise(difference, noise, differences.window)
        why = np.where(pd.isna(first.missing), second.missing, first.missing)[:, -1]
        why = np.where(pd.isna(why), np.where(counts[:, 0], _NO_SLOPE, _NO_PATCH), why)
        why = np.where(unfinished, _UNFINISHED, why)
        about: Row = {
            "missing": np.where(np.isnan(found).any(axis=0), why, np.array(None)),
            "unfinished": unfinished,
            "collided": first.collided or second.collided,
            "meets_own_code": first.meets_own_code,
        }
        parts.append(differences.keys.assign(**key, **found._asdict(), **about))
    return pd.concat(parts) if parts else pd.DataFrame()


def _contrasts(courses: Mapping[Name, Course]) -> Iterator[tuple[dict[str, str], Course, Course]]:
    """Yield each trajectory with the human's, and the pairs that both have a variant."""
    for model, variant in dict.fromkeys((name.model, name.variant) for name in courses):
        key = {"model": model, "variant": variant}
        if variant == PAIRED:  # This is a difference of the two already.
            yield key | {"contrast": COMPOUNDS}, courses[Name(model, CHAINED, PAIRED)], _ZERO
            continue
        arms = {
            name.trajectory: own
            for name, own in courses.items()
            if (name.model, name.variant) == (model, variant)
        }
        for trajectory, own in arms.items():
            yield key | {"contrast": f"{trajectory} - {HUMAN}"}, own, _ZERO
        if unchanged := _UNCHANGED_BY.get(variant):
            arms[unchanged] = courses[Name(model, unchanged)]
        for first, second in _PAIRS:
            if first in arms and second in arms:
                yield key | {"contrast": f"{first} - {second}"}, arms[first], arms[second]
