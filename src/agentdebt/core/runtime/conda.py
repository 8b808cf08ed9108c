"""Building a conda environment without conda, in a process of its own.

Rattler's threads cannot be stopped, and now and then crash an interpreter that is shutting down.
"""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path


def build_environment(declared: dict[str, list[str]], prefix: Path) -> None:
    command = [sys.executable, "-P", __file__, json.dumps(declared), str(prefix)]
    done = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise ValueError(" ".join(done.stderr.split()) or f"exit status {done.returncode}")


async def _solve_and_install(declared: dict[str, list[str]], prefix: Path) -> None:
    import rattler  # Late: only the child may load it.

    records = await rattler.solve(
        declared["channels"],
        [rattler.MatchSpec(dependency) for dependency in declared["dependencies"]],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, show_progress=False)


if __name__ == "__main__":
    try:
        asyncio.run(_solve_and_install(json.loads(sys.argv[1]), Path(sys.argv[2])))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Without the shutdown.
