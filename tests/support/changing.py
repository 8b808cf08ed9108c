"""A small study of synthetic projects, for tests that change it between runs."""

import os

import yaml
from studies import command, read_lines, write_lines

from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

STATUSES = "Closed", "Shipped", "Shipped", "Open"


class Changing:
    """Kitchen has four issues, one for each of `STATUSES`. `m` and `n` are recorded."""

    def __init__(self, folder, projects=("kitchen",)):
        self.folder = folder
        folder.mkdir(exist_ok=True)
        generate(folder, 3, [domain for domain in DOMAINS if domain.name in projects], releases=2)
        rows = [
            {"key": own["instance_id"], "title": own["problem_statement"], "status": status}
            | {"fix_commit": own["fix_commit"]}
            for own, status in zip(read_lines(folder / "kitchen.jsonl"), STATUSES, strict=False)
        ]
        write_lines(folder / "kitchen.jsonl", rows)
        for model, kind in (("m", "peer"), ("n", "tangled")):
            (folder / f"synthetic-{kind}.jsonl").rename(folder / f"{model}.jsonl")
        self.settings = {
            "projects": {name: project(name) for name in projects},
            "models": {"m": model_of("m")},
            "analyzers": ["architecture"],
            "verify": False,
        }

    def write(self):
        (file := self.folder / "study.yaml").write_text(yaml.safe_dump(self.settings))
        return file

    def call(self, verb, *arguments, folder=None):
        """The command, on the settings as they are now."""
        return command("agentdebt", folder or self.folder, verb, self.write(), *arguments)

    def run(self, *arguments):
        done = self.call("run", *arguments)
        assert done.returncode == 0, done.stdout
        return done.stdout


def project(name, closed=("Closed", "Shipped")):
    issues = {"file": f"{name}.jsonl"} | (
        {"closed_statuses": [*closed]} if name == "kitchen" else {}
    )
    return {"repository": f"{name}.git", "issues": issues}


def model_of(name):
    return {"agent": "recorded", "predictions": f"{name}.jsonl"}


def edit_unseen(file, old, new):
    """The file keeps its size and its date."""
    before, text = file.stat(), file.read_text()
    assert old in text
    file.write_text(text.replace(old, new))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert file.stat().st_size == before.st_size
