"""The registered tests of one metric on 600,000 SYNTHETIC tasks, against bare calls of SciPy."""

import time
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.core.stats.family import compare_family
from agentdebt.replay.analysis.changes import Changes
from agentdebt.replay.analysis.hypotheses import debt_families
from agentdebt.replay.analysis.patch_matrix import PatchMatrix

TASKS, PROJECTS = 600_000, 450
AUTHORS = ["human", "a", "b", "c"]
CATALOGUE = Path(__file__).parents[1] / "resources/metrics.csv"

random = np.random.default_rng(0)
shape = len(AUTHORS), TASKS
KINDS = {
    "Counts, 60% of them zero": np.ceil(random.lognormal(1, 1, shape))
    * (random.random(shape) > 0.6),
    "Fractions, none tied": random.lognormal(8, 1, shape),
}


def bare(values):
    """Compute the p-values of H02a and H02b with the fewest SciPy calls, on arrays in memory."""
    human, *models = values
    found = []
    for arms, pairs in ((models, combinations(models, 2)), (values, [(m, human) for m in models])):
        differences = [first - second for first, second in pairs]
        stats.anderson(differences[0], method="interpolate")  # One rejection settles the branch.
        found += [stats.wilcoxon(own).pvalue for own in differences]
        found.append(stats.friedmanchisquare(*arms).pvalue)
    return found


def registered(changes, metric):
    """Compute the p-values as the workflow does.

    That also reads the metric from disk, removes float noise, and adds effects and adjustments.
    """
    families = debt_families(changes.registered("all", metric), changes.matrix, AUTHORS[1:])
    return [o.p for own in families.values() for o in compare_family(*own, 0.05).values()]


def fastest(function, *arguments):
    seconds = []
    for _ in range(5):
        start = time.process_time()
        result = function(*arguments)
        seconds.append(time.process_time() - start)
    return min(seconds), result


def main():
    (metric,) = (m for m in read_catalogue(CATALOGUE, ["syntax"]) if m.name == "cyclomatic")
    numbers = np.arange(TASKS)
    tasks = pd.DataFrame({"project": numbers % PROJECTS, "issue": numbers}).astype(str)
    patches = pd.concat(tasks.assign(model=author, status="applied") for author in AUTHORS)
    matrix = PatchMatrix(tasks, patches, AUTHORS[1:])
    rows = patches.assign(scope="all", analyzer=metric.analyzer, metric=metric.name, before=0.0)
    print(f"Registered tests of one metric: {TASKS:,} SYNTHETIC tasks by {len(AUTHORS)} authors")
    for kind, values in KINDS.items():
        changes = Changes(matrix, [metric], [rows.assign(after=values.ravel())])
        (theirs, expected), (ours, found) = (
            fastest(bare, values),
            fastest(registered, changes, metric),
        )
        np.testing.assert_allclose(found, expected, rtol=1e-3)
        print(f"  {kind:26} {ours:.2f} CPU s, SciPy {theirs:.2f}: {ours / theirs:.2f} times")
    print("  target: at most 2 times")


if __name__ == "__main__":
    main()
