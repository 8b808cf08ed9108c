"""The first release's demo and today's, each from an empty folder with its tools installed.

Both run on today's Python and libraries, and on all cores. Run it on an idle machine: the CPU time
is the whole machine's, since no parent is told that of a process that ends with its sandbox.
"""

import compileall
import shutil
import sys
import tempfile
from pathlib import Path

import psutil
import usage
from real_study import RELEASE, unpacked_release

from agentdebt.core.runtime.bundled import WORKFLOW

TARGET = 1
AGENTDEBT = sys.executable, "-c", "from agentdebt.cli.main import app; app()"


def busy_seconds() -> float:
    spent = psutil.cpu_times()
    return spent.user + spent.nice + spent.system


def run(code: Path, *targets: str) -> tuple[float, float]:
    """Return the elapsed and the CPU seconds of this code's demo."""
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder, "config")).mkdir()
        shutil.copy(code / "config/config.yaml", config)
        command = [*AGENTDEBT, "run", "config/config.yaml", *targets]
        before = busy_seconds()
        elapsed = usage.run(command, Path(folder), {"PYTHONPATH": str(code / "src")}).elapsed
        return elapsed, busy_seconds() - before


def measure(name: str, code: Path) -> tuple[float, float]:
    compileall.compile_dir(code / "src", quiet=1)
    run(code, "fetch")  # Only the tools outlive its folder.
    elapsed, cpu = run(code)
    print(f"  {name:8} {elapsed:6,.0f} s elapsed {cpu:6,.0f} CPU s", flush=True)
    return elapsed, cpu


if __name__ == "__main__":
    print(f"The SYNTHETIC demo on {psutil.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as temporary:
        then = measure(RELEASE, unpacked_release(Path(temporary)))
    elapsed, cpu = (new / old for new, old in zip(measure("today", WORKFLOW), then, strict=True))
    print(f"  today's takes {elapsed:.2f} times as long; target: at most {TARGET}")
    print(f"  it takes {cpu:.2f} times the CPU")
