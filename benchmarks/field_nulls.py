"""How often Field's answers find a difference where there is none, in simulated studies.

Outcomes cluster by file and by repository, and agents get the larger changes and their own files.
"""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from simulated_pulls import OUTCOMES, Design, answers

STUDIES = {
    "1 repository": {"repositories": 1},
    "6 repositories": {"repositories": 6},
    "6, mostly by the agent": {"repositories": 6, "share": 0.7},
    "6, with a rare agent": {"repositories": 6, "share": 0.04},
    "30 repositories": {"repositories": 30},
    "30, with effects that cancel": {"repositories": 30, "varying": 0.5},
    "1 small repository": {"repositories": 1, "share": 0.1, "scale": 0.5},
}


def rejected(design: Design, studies: int) -> str:
    found = answers(design, studies)
    percent = 100 * found["verdict"].isin(["more", "less"]).mean()
    return f"{percent:.1f}" if 3 <= round(percent, 1) <= 7 else f"**{percent:.1f}**"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("studies", type=int, nargs="?", default=2000)
count = parser.parse_args().studies
print(f"True nulls rejected, in % of {count:,} synthetic studies each (target: 3 to 7)")
print("| Study |", " | ".join(OUTCOMES), "|")
for name, study in STUDIES.items():
    designs = (Design(outcome=outcome, confounded=True, **study) for outcome in OUTCOMES)
    print(f"| {name} |", " | ".join(rejected(own, count) for own in designs), "|", flush=True)
