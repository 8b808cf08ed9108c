"""How often each test rejects in simulated studies: a true null, and a planted effect.

The arguments are the number of studies, and then any of `tasks`, `releases` and `chains`.
"""

import sys
from dataclasses import replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from simulation import Chains, Releases, Tasks, rejection_rates

STUDIES = int(sys.argv[1]) if sys.argv[1:] else 2000
TASKS = {
    "No clustering": Tasks(),
    "Correlation 0.01": Tasks(correlation=0.01),
    "Correlation 0.05": Tasks(correlation=0.05),
    "0.01, 1,000 tasks each": Tasks(correlation=0.01, tasks=1000),
    "0.05, unequal projects": Tasks(correlation=0.05, unequal=True),
    "0.05, 10 projects": Tasks(correlation=0.05, projects=10),
}
RELEASES = {
    "Release noise 1": Releases(),
    "Release noise 100": Releases(noise=100),
    "Noise 1, 60 releases": Releases(releases=60),
    "Noise 1, projects' slopes vary by 20": Releases(slopes=20),
    "Noise 1, unequal histories": Releases(unequal=True),
    "Noise 1, zero-inflated": Releases(zero_inflated=True),
    "The same, 100 projects of 5 tasks": Releases(100, releases=5, tasks=1, zero_inflated=True),
    "Noise 100, 10 projects": Releases(noise=100, projects=10),
}
CHAINS = {f"{count} projects": Chains(count) for count in (6, 9, 20, 45)}
CHAINS |= {f"{count} projects of 5 tasks": Chains(count, tasks=5) for count in (6, 9, 20, 45)}
PARTS = {"tasks": (TASKS, 0.1), "releases": (RELEASES, 0.06), "chains": (CHAINS, 0.5)}
# They are shown for comparison.
UNCALIBRATED = "registered", "t-test"


def rows(settings, effect):
    for seed, (name, setting) in enumerate(settings.items()):
        null = rejection_rates(setting, STUDIES, seed)
        power = rejection_rates(replace(setting, effect=effect), STUDIES, seed + 100)
        if "equivalence" in null:  # Its null is a difference, and it is meant to find none.
            boundary = replace(setting, effect=0.45).at_the_margin()
            power["equivalence"] = null["equivalence"]
            null["equivalence"] = rejection_rates(boundary, STUDIES, seed + 200)["equivalence"]
        yield name, null, power


print(f"Synthetic data. Percent of {STUDIES:,} studies rejected at 0.05: true null / power")
missed = []
for table in (rows(*PARTS[name]) for name in sys.argv[2:] or PARTS):
    for place, (name, null, power) in enumerate(table):
        if not place:
            print("\n| Setting | " + " | ".join(null) + " |\n|---|" + "--:|" * len(null))
        cells = (f"{100 * null[test]:.1f} / {100 * power[test]:.0f}" for test in null)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        calibrated = (test for test in null if not test.startswith(UNCALIBRATED))
        missed += [f"{test} ({name})" for test in calibrated if not 0.03 <= null[test] <= 0.07]
print("\nCalibrated tests outside 3% to 7%:", ", ".join(missed) or "none")
