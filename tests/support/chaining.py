"""A synthetic project for chains, and scripts in models' places whose debt is known beforehand.

Task `t-N` is fixed in `FN.java`, and released in `1.N`. Each script adds methods with a TODO.
"""

import re

from attempting import python_agent
from repositories import Repository
from scripted_endpoint import say, turn
from scripted_studies import MAIN, java
from studies import write_lines

SHARED = f"{MAIN}/Shared.java"
LOOK = "ls -AR; find . -type f -exec cat {} +; git log --all --patch"
_INSERT = f'sed -i "1a void own_$1() {{ }} // TODO" {SHARED}'
# By the model's id. In each, `$n` is the task's number.
SCRIPTS = {
    "apart": f'echo "class Own$n {{ void own_$n() {{ }} }} // TODO" > {MAIN}/Own$n.java',
    "same-place": "insert $n",
    "growing": f"for i in $(seq 0 $(grep -c own_ {SHARED})); do insert ${{n}}_$i; done",
}


def shared(commits):
    """People's commits between the fixes change its end, and the scripts its start."""
    fields = "".join(f"    int field{number};\n" for number in range(4))
    return f"class Shared {{\n{fields}    int people_{commits};\n}}\n"


def write_project(folder, tasks=4):
    """Write it where `scripted_studies.write_study` expects it, and return its issues."""
    clone, rows = Repository(folder / "clone"), []
    files = {f"{MAIN}/F{n}.java": java(f"F{n}") for n in range(1, tasks + 1)}
    clone.commit(files | {SHARED: shared(0)})
    clone.git("tag", "1.0")
    for n in range(1, tasks + 1):
        base = clone.commit({SHARED: shared(n)})
        fixed = {f"{MAIN}/F{n}.java": java(f"F{n}", f"fix_{n}"), "NEWS": f"fix_{n}\n"}
        commits = {"base_commit": base, "fix_commit": clone.commit(fixed, f"Make fix_{n}")}
        rows.append({"instance_id": f"t-{n}", "title": f"Task {n}", "body": "Wrong."} | commits)
        clone.git("tag", f"1.{n}")
    write_lines(folder / "issues.jsonl", rows)
    return rows


def chained_model(address, script, **more):
    return python_agent() | {"model": script, "endpoint": address, "chain": True} | more


def task_of(request):
    return int(re.search(r"Task (\d+)", request["messages"][0]["content"])[1])


def answer(request):
    """An attempt takes two requests. The second has all that the agent could see."""
    if turn(request):
        return say("done")
    script = SCRIPTS[request["model"]]
    return say(f"{LOOK}; n={task_of(request)}; insert() {{ {_INSERT}; }}; {script}")
