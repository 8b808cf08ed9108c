"""CPU time around an attempt, against OpenCode's own, with a script in the model's place.

The harness is all else that a run of the attempts uses: Snakemake's scheduling, the job's Python,
the copy, the sandbox, the gateway and the ledger. What a run with nothing to do uses is left out.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil
from history import last_fixes, open_history

from agentdebt.replay.attempts.opencode import OpenCode

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from scripted_editor import edit_a_class
from scripted_endpoint import Reply, Request, call, event, serve, turn

ATTEMPTS = 8
TARGET = 1 / 5
THOUGHT = event({"choices": [{"index": 0, "delta": {"reasoning_content": "word "}}]})


def think_at_length(request: Request) -> Reply:
    """Script an attempt of 30 requests, each answered in 300 chunks."""
    searches = 26
    if turn(request) < searches:
        reply = call("grep", pattern=f"class {chr(ord('A') + turn(request))}")
    else:
        messages = request["messages"]
        reply = edit_a_class({"messages": messages[:2] + messages[2 + 2 * searches :]})
    return Reply([THOUGHT] * 300 + list(reply.parts))


def run(folder: Path, *arguments: str) -> tuple[float, float]:
    """Return the CPU seconds of a whole run, and of OpenCode alone.

    OpenCode's are those last seen by polling, which understates them a little.
    """
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [Path(sys.executable).with_name("agentdebt"), "run", "study.json", *arguments]
    running = psutil.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
    seen: dict[int, float] = {}
    while running.poll() is None:
        with suppress(psutil.Error):
            for process in running.children(recursive=True):
                if process.name() == "opencode":
                    seen[process.pid] = sum(process.cpu_times()[:4])
        time.sleep(0.05)
    assert running.returncode == 0
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, sum(seen.values())


def measure(
    folder: Path, clone: Path, fixes: list[str], script: Callable[[Request], Reply]
) -> None:
    folder.mkdir()
    issues = [{"key": f"A-{i}", "title": f"Fix {i}", "fix_commit": c} for i, c in enumerate(fixes)]
    (folder / "issues.json").write_text(json.dumps(issues))
    with serve(script) as endpoint:
        model = {"agent": "opencode", "model": "scripted", "endpoint": endpoint.address}
        project = {"repository": str(clone), "issues": {"file": "issues.json"}}
        study = {"projects": {"p": project}, "models": {"m": model}}
        (folder / "study.json").write_text(json.dumps(study))
        targets = [f"results/projects/p/attempts/{i['key']}/m/patch.diff" for i in issues]
        run(folder, "results/projects/p/keys.json")
        whole, theirs = run(folder, *targets, "--cores", "1")
        idle, _ = run(folder, *targets)
    ours, theirs = (whole - idle - theirs) / len(fixes), theirs / len(fixes)
    print(
        f"  {len(endpoint.requests) / len(fixes):2.0f} requests: harness {ours:.2f} s, OpenCode "
        f"{theirs:.2f} s, ratio {ours / theirs:.3f} (target: under {TARGET})"
    )


def main(folder: Path) -> None:
    os.environ["no_proxy"] = "127.0.0.1"
    OpenCode.install()
    name, store, private = open_history(folder)
    fixes = last_fixes(store, ATTEMPTS)
    print(f"CPU time per attempt, over {len(fixes)} tasks of {name}")
    for script in (edit_a_class, think_at_length):
        measure(folder / script.__name__, private, fixes, script)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
