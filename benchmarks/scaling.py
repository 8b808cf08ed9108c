"""A whole run, with cold caches, of one SYNTHETIC project with 12, 120 and 1,200 issues.

Its code and its releases grow with the issues, as a real project's do.
"""

import json
import sys
import tempfile
from itertools import pairwise
from pathlib import Path

from usage import run

from agentdebt.demo.domains import MODELS, Domain
from agentdebt.demo.study import generate

SIZES = 12, 120, 1200
FIXES_PER_RELEASE = 4
DOMAIN = Domain("large", tuple(f"Thing{n}" for n in range(100)), ("cost", "load"), "jira", "v{}")


def measure(issues):
    study = {
        "projects": {"large": {"repository": "large.git", "issues": {"file": "large.jsonl"}}},
        "models": {name: {"agent": "recorded", "predictions": f"{name}.jsonl"} for name in MODELS},
        "cutoff": None,
        "verify": False,
    }
    with tempfile.TemporaryDirectory() as temporary:
        generate(folder := Path(temporary), 1, [DOMAIN], 1 + issues // FIXES_PER_RELEASE)
        (folder / "study.yaml").write_text(json.dumps(study))
        used = run([Path(sys.executable).with_name("agentdebt"), "run", "study.yaml"], folder)
    print(f"  {issues:6,} issues {used.cpu:6,.0f} CPU s {used.megabytes:6,.0f} MB", flush=True)
    return used.cpu


if __name__ == "__main__":
    print("From a SYNTHETIC repository to the report: three recorded models, default analyzers")
    ratios = [f"{large / small:.1f}" for small, large in pairwise(map(measure, SIZES))]
    print(f"  ten times the issues cost {' and '.join(ratios)} times the CPU; target: at most 11")
