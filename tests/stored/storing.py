"""One small use of everything that users keep. All of it is synthetic.

`python tests/stored/storing.py` stores a new sample, when a format changes. The older ones stay.
"""

import csv
import os
import shutil
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    sys.path += [str(Path(__file__).parents[1] / "support")]

import yaml
from archives import forge, members_of
from repositories import Repository
from scripted_endpoint import say, serve
from scripted_studies import MAIN, java, scripted_model, write_project
from studies import command, run

from agentdebt.code.analyzers.report import Reading, Report
from agentdebt.code.analyzers.scanners.runner import ScanRunner
from agentdebt.code.analyzers.scanners.scanner import StateFiles
from agentdebt.core.git.store import File
from agentdebt.core.ledger.snapshots import ApiPage, ApiPages, latest_snapshot
from agentdebt.core.llm.asking import Asker, Question
from agentdebt.core.llm.config import AskedModel, Budget
from agentdebt.review.comment import Comment
from agentdebt.review.encoder import Encoder
from agentdebt.review.service.queue import Queue

HERE, LEDGER = Path(__file__).parent, Path("resources/ledger")
SAMPLES = sorted(HERE.glob("[0-9]*"))
ADDRESS = "http://model.invalid/v1"
COMMENT = Comment("cart.py", "+total = 0", "Name it better.")


def write_clone():
    """The same commits each time."""
    write_project(Repository(Path("clone")), ["MEND it"], {f"{MAIN}/B.java": java("B")})


def answer(address):
    model = AskedModel(model="scripted", endpoint=address)
    asker = Asker(model, LEDGER, Budget(), bool)
    question = Question("greeting", {"messages": [{"role": "user", "content": "Hello"}]})
    asker.ask(lambda: [question])
    return asker.answer(question).text


def pages(fetched):
    kept = ApiPages(latest_snapshot(LEDGER, "scripted tracker"), "scripted tracker")
    kept.fill(lambda _: iter(fetched))
    return list(kept)


class Scanner:
    def __init__(self, lines):
        self.settings, self.lines = {"version": 1}, lines

    def scan(self, sources, output, seconds):
        (output / "lines").write_text(str(self.lines))

    def read(self, output):
        return Report(
            [Reading("project", "", "", {"lines": int((output / "lines").read_text())})], []
        )


def scanned(lines):
    files = frozenset([File("A.java", "a" * 40)])
    state = StateFiles("p", ("t-1",), False, "all", "b" * 40, files, lambda _: b"")
    return ScanRunner("scripted", Scanner(lines), 1).report(state).readings[0].values["lines"]


def _run_study(address):
    Path("study.yaml").write_text(
        yaml.safe_dump(
            {
                "projects": {"p": {"repository": "clone", "issues": {"file": "issues.jsonl"}}},
                "models": {
                    "m": scripted_model(
                        address, "scripted", {"MEND": f"sed -i s/1/5/ {MAIN}/B.java"}
                    )
                },
                "analyzers": ["syntax"],
                "audit": {"raters": ["first", "second"]},
            }
        )
    )
    assert command("agentdebt", ".", "freeze", "study.yaml").returncode == 0
    run(".", "study.yaml", "results/audit/handouts/first.csv")
    Path("labels").mkdir()
    for rater in ("first", "second"):
        with Path(f"results/audit/handouts/{rater}.csv").open() as blank:
            rows = "".join(f"{row['case']},A,\n" for row in csv.DictReader(blank))
        Path(f"labels/{rater}.csv").write_text(f"case,answer,note\n{rows}")
    run(".", "study.yaml", "results/replication.zip")
    Path("study.yaml").write_text(Path("study.yaml").read_text().replace(address, ADDRESS))


def store(sample):
    write_clone()
    with serve(lambda _: say("Stored.")) as endpoint:
        _run_study(endpoint.address)
        answer(endpoint.address)
    pages([ApiPage([{"key": "P-1"}], 1), ApiPage([{"key": "P-2"}], None)])
    scanned(77)
    Encoder().with_vectors([COMMENT])
    Queue(Path("resources/queue.sqlite")).add("review", "example/shop", 1)
    keep(sample)


def keep(sample):
    """Copy what a user would keep of the current folder."""
    # Without the copy of the workflow, which a replication does not read.
    members = members_of("results/replication.zip").items()
    forge(Path("replication.zip"), {n: c for n, c in members if not n.startswith("workflow/")})
    derived = "clone", "issues.jsonl", "results", ".snakemake", "*.lock", "tools", "unfinished"
    derived += ("logs",)
    shutil.copytree(".", sample, ignore=shutil.ignore_patterns(*derived))


if __name__ == "__main__":
    os.environ["no_proxy"] = "127.0.0.1"
    with tempfile.TemporaryDirectory() as folder:
        new = HERE.absolute() / str(len(SAMPLES) + 1)
        os.chdir(folder)
        store(new)
