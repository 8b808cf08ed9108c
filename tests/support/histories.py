"""Small Java files whose fields can be changed one at a time, and mining them in one process."""

from agentdebt.replay.tables.stages import REPORTED
from agentdebt.replay.tasks.config import Releases
from agentdebt.replay.tasks.links import find_links
from agentdebt.replay.tasks.releases import classify_tags
from agentdebt.replay.tasks.tasks import build_tasks
from agentdebt.replay.tasks.text import before_the_fix

A, B, TEST = "src/main/java/A.java", "src/main/java/B.java", "src/test/java/ATest.java"


def java(*values):
    return "class A {\n" + "".join(f"  int f{i} = {v};\n\n\n" for i, v in enumerate(values)) + "}\n"


def issues(*rows):
    blank = dict.fromkeys(REPORTED.columns) | {"title": "t"}
    return [blank | ({"issue": row} if isinstance(row, str) else row) for row in rows]


def tasks_of(repository, reported, cutoff=None):
    """Each task also has the `content` of the human's tree."""
    sources = repository.sources()
    linked = find_links(sources, reported)
    tags = classify_tags(sources.store, cutoff, Releases())
    tasks = build_tasks(sources, before_the_fix(reported, linked.links), linked, tags, cutoff)
    for task in tasks:
        if not task["excluded"]:
            files = sources.store.files(task["human_tree"])
            task["content"] = {path: sources.store.read(blob).decode() for path, blob in files}
    return tasks
