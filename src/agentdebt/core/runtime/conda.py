"""Building a conda environment without conda, in a process of its own.

Rattler's threads cannot be stopped, and now and then crash an interpreter that is shutting down.
"""

import asyncio
import json
import os
import re
import sys
from pathlib import Path

from agentdebt.core.runtime.condarc import channel_address
from agentdebt.core.runtime.processes import run_installer

# A user and password, or a token, in a mirror's address.
_SECRET = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=/t/)[^/\s]+")
# It is no argument, where the node's other users could read a mirror's password.
_WANTED = "AGENTDEBT_PACKAGES"


def build_environment(declared: dict[str, list[str]], prefix: Path) -> None:
    """Install the declared packages, from the user's mirror of each channel if there is one."""
    wanted = json.dumps(declared | {"channels": list(map(channel_address, declared["channels"]))})
    run_installer(
        "the installer",
        [sys.executable, "-P", __file__, prefix],
        lambda lines: [_SECRET.sub("***", line) for line in lines],
        env=os.environ | {_WANTED: wanted},
    )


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
        asyncio.run(_solve_and_install(json.loads(os.environ.pop(_WANTED)), Path(sys.argv[1])))
    except Exception as error:  # rattler's errors share no base class
        print(error, file=sys.stderr, flush=True)
        os._exit(1)
    os._exit(0)  # Without the shutdown.
