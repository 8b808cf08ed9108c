"""Whether compiling only what a patch reaches gives what compiling everything gives.

Run it in the folder of a finished study: python benchmarks/incremental.py
"""

from collections import Counter
from pathlib import Path

from agentdebt.code.builds.config import BuildKeys, TestLimits
from agentdebt.code.builds.registry import open_workshop
from agentdebt.code.builds.workbench import Trees
from agentdebt.code.sources import open_sources
from agentdebt.replay.tables.stages import PATCHES, TASKS
from agentdebt.replay.tasks.tasks import eligible


def check(project: Path, counts: Counter[str]) -> None:
    patches = [row for file in project.glob("patches/*.parquet") for row in PATCHES.rows(file)]
    cache = Path("resources/cache/builds", project.name)
    with (
        open_sources(project / "store.git", {}) as sources,
        open_workshop(sources, BuildKeys(), TestLimits(), cache) as workshop,
    ):
        for task in eligible(TASKS.rows(project / "tasks.parquet")):
            bench = workshop.workbench(Trees(task["base_tree"], task["human_tree"]))
            trees = {own["tree"] for own in patches if own["issue"] == task["issue"]} - {None}
            for tree in () if bench.unusable else sorted(trees):
                changes = sources.changes(task["base_tree"], tree)
                if all(side.role == "scratch" for change in changes for side in change.sides):
                    continue
                quick, full = bench.compile(tree), bench.compile(tree, in_full=True)
                counts["the same" if quick[:2] == full[:2] else "different"] += 1
                if quick[:2] != full[:2]:
                    print(f"  {task['issue']} {tree}: {quick}, but in full {full}", flush=True)
    print(f"After {project.name}: {dict(counts)}", flush=True)


if __name__ == "__main__":
    found: Counter[str] = Counter()
    for folder in sorted(Path("results/projects").iterdir()):
        check(folder, found)
