"""The first release's demo and today's, each from an empty folder with its tools installed.

Today's code also runs the release's own study file, without what the release could not do. That
tells the cost of the new stages from that of the old ones.

All run on today's Python and libraries, and on all cores. Run it on an idle machine: the CPU time
is the whole machine's, since no parent is told that of a process that ends with its sandbox.
"""

import compileall
import shutil
import sys
import tempfile
from pathlib import Path

import psutil
import usage
from real_study import LATER_KEYS, RELEASE, unpacked_release

from agentdebt.core.runtime.bundled import WORKFLOW

TARGET = 1
STUDY = "config/config.yaml"
AGENTDEBT = sys.executable, "-c", "from agentdebt.cli.main import app; app()"


def busy_seconds() -> float:
    spent = psutil.cpu_times()
    return spent.user + spent.nice + spent.system


def run(code: Path, study: Path, *arguments: str) -> tuple[float, float]:
    """Return the elapsed and the CPU seconds of this code on a demo's study file."""
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "config")).mkdir()
        shutil.copy(study, config)
        command = [*AGENTDEBT, "run", STUDY, *arguments]
        before = busy_seconds()
        elapsed = usage.run(command, Path(folder), {"PYTHONPATH": str(code / "src")}).elapsed
        return elapsed, busy_seconds() - before


def measure(name: str, code: Path, study: Path, *arguments: str) -> tuple[float, float]:
    compileall.compile_dir(code / "src", quiet=1)
    run(code, study, "fetch", *arguments)  # Only the tools outlive its folder.
    elapsed, cpu = run(code, study, *arguments)
    print(f"  {name:32} {elapsed:6,.0f} s elapsed {cpu:6,.0f} CPU s", flush=True)
    return elapsed, cpu


def compare(now: tuple[float, float], then: tuple[float, float], remark: str = "") -> None:
    elapsed, cpu = (new / old for new, old in zip(now, then, strict=True))
    print(f"    {elapsed:.2f} times as long{remark}, and {cpu:.2f} times the CPU")


if __name__ == "__main__":
    print(f"The SYNTHETIC demo on {psutil.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary:
        release = unpacked_release(Path(temporary))
        first = measure(RELEASE, release, release / STUDY)
        compare(measure("today", WORKFLOW, WORKFLOW / STUDY), first, f" (target: {TARGET})")
        less = "--config", *(f"{key}=false" for key in LATER_KEYS)
        compare(measure("today, doing what that did", WORKFLOW, release / STUDY, *less), first)
