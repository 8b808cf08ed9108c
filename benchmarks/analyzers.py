"""The analyzers on 200 consecutive fixes, against scanning each state from a checkout.

Ours are the workflow's own jobs with a cold cache, Snakemake's start included. The baselines are
timed on evenly spaced states, before and after ours, since a machine's speed drifts.
Name `built-in`, `pmd` or `python` to run only that part. The last needs Sphinx in AGENTDEBT_CLONES.
"""

import json
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean

import usage
import yaml
from history import History, last_fixes, open_history, open_python_history
from tree_sitter import Language as Grammar
from tree_sitter import Parser

from agentdebt.code.analyzers.tables import METRICS
from agentdebt.code.languages.java import parser as java
from agentdebt.code.languages.java.language import JAVA
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.python import parser as python
from agentdebt.code.languages.python.language import PYTHON
from agentdebt.code.languages.registry import key_of
from agentdebt.core.git.command import git
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW

FIXES = 200
SAMPLED_STATES = 4
THREADS = min(4, os.cpu_count() or 1)
LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
TARGET = 100  # times cheaper, for the built-in analyzers
LIZARD, RADON, JSCPD = "lizard==1.26.0", "radon==6.0.1", "jscpd@5.4.3"
LIZARD_ON_JAVA = [["--languages", "java", "--ignore_warnings", "-1"]]

Scan = Callable[[Path, str], float]  # from a checkout and its commit to CPU seconds
Scanner = Callable[[Path], list[usage.Usage]]  # from a checkout to what each tool used


class Study:
    """A study of consecutive fixes, on which the workflow's jobs are timed."""

    def __init__(self, history: History, folder: Path, language: Language = JAVA) -> None:
        self.history, self.folder, self.language = history, folder, language
        store, suffixes = history.store, language.suffixes
        fixes = last_fixes(store, FIXES, language)
        commits = [store.commit(name) for fix in fixes for name in (f"{fix}^", fix)]
        self.commits = [commit.id for commit in commits]
        self.states = list({commit.tree: commit.id for commit in commits}.values())
        self.blobs = {file.blob for state in self.states for file in store.files(state, *suffixes)}
        issues = (
            {"instance_id": f"fix-{n}", "base_commit": base.id, "fix_commit": fix.id, "title": "x"}
            for n, (base, fix) in enumerate(zip(commits[::2], commits[1::2], strict=True))
        )
        (folder / "issues.jsonl").write_text("\n".join(map(json.dumps, issues)))
        store.git("tag", "--delete", *store.git("tag").decode().split())  # Fixes only, no releases.
        project = {"repository": str(store.path), "issues": {"file": "issues.jsonl"}}
        study = {"projects": {"p": project}, "cutoff": None}
        (folder / "study.yaml").write_text(yaml.safe_dump(study))
        self.make("results/projects/p/patches/human.parquet")
        megabytes = sum(store.sizes(self.blobs).values()) / 1e6
        print(f"{len(fixes)} fixes of {history.name}: {len(self.states)} distinct states, ", end="")
        print(f"{len(self.blobs)} distinct files, {megabytes:.0f} MB; {THREADS} threads")

    def make(self, *targets: str) -> usage.Usage:
        command = Path(sys.executable).with_name("agentdebt"), "run", "study.yaml", *targets
        return usage.run([*command, "--cores", THREADS], self.folder)

    def measure(self, *analyzers: str) -> float:
        """Run these analyzers' jobs, and return their CPU seconds per state."""
        used = self.make(*(f"results/projects/p/metrics/{a}/human.parquet" for a in analyzers))
        threads = f"{used.cpu / used.elapsed:.1f} threads busy, {used.megabytes:.0f} MB"
        return show(" and ".join(analyzers), used.cpu / len(self.states), threads)

    def violations(self, commit: str) -> float:
        fix, side = divmod(self.commits.index(commit), 2)
        rows = METRICS.frame(self.folder / "results/projects/p/metrics/pmd/human.parquet")
        own = rows.set_index(["issue", "scope", "metric"]).loc[f"fix-{fix}", "all", "violations"]
        return own[["before", "after"][side]]

    def scans(self, scan: Scan) -> Iterator[float]:
        """Yield the CPU seconds to check out and scan evenly spaced states, first to last."""
        for number in range(SAMPLED_STATES):
            state = self.states[number * (len(self.states) - 1) // (SAMPLED_STATES - 1)]
            checkout, start = self.folder / "checkout", usage.cpu_seconds()
            checkout.mkdir()
            git("-C", self.history.private, "--work-tree", checkout, "checkout", state, "--", ".")
            yield usage.cpu_seconds() - start + scan(checkout, state)
            shutil.rmtree(checkout)


def show(name: str, seconds: float, remark: str = "") -> float:
    print(f"  {name:42} {seconds:7.3f} CPU s per state  {remark}", flush=True)
    return seconds


def against(study: Study, scan: Scan, *analyzers: str) -> tuple[float, float]:
    scans = study.scans(scan)
    earlier = [next(scans) for _ in range(SAMPLED_STATES // 2)]
    return study.measure(*analyzers), mean([*earlier, *scans])


def with_jscpd(folder: Path, tool: str, runs: list[list[str]], language: Language) -> Scanner:
    """Install a pinned Python `tool` and jscpd, and return what runs both on a checkout.

    The tool runs once with each list of arguments.
    """
    others = folder / "others"
    usage.run([sys.executable, "-m", "pip", "install", "--target", others, tool], folder)
    node = tools.install(WORKFLOW / "envs/node.yaml") / "bin"
    variables = {"PYTHONPATH": str(others), "PATH": f"{node}{os.pathsep}{os.environ['PATH']}"}
    usage.run([node / "npm", "install", "--prefix", others, JSCPD], folder, variables)
    jscpd = others / "node_modules/.bin/jscpd"
    commands = (
        *([sys.executable, "-P", "-m", tool.partition("==")[0], *words] for words in runs),
        [jscpd, "--format", key_of(language), "--min-tokens", "100", "."],
    )
    return lambda checkout: [usage.run(command, checkout, variables) for command in commands]


def built_in(study: Study, tool: str, runs: list[list[str]], grammar: Grammar) -> None:
    """Compare with a Python `tool`, run with each list of arguments, and with jscpd."""
    scanner, name = with_jscpd(study.folder, tool, runs, study.language), tool.partition("==")[0]

    def scan(checkout: Path, _: str) -> float:
        return sum(used.cpu for used in scanner(checkout))

    ours, theirs = against(study, scan, "syntax", "architecture")
    show(
        f"checkout, {name} and jscpd", theirs, f"{theirs / ours:.0f} times ours (target: {TARGET})"
    )
    start = time.process_time()
    for blob in study.blobs:
        Parser(grammar).parse(study.history.store.read(blob))
    floor = (time.process_time() - start) / len(study.states)
    show("floor: parsing each distinct file once", floor, f"ours is {ours / floor:.2f} times it")


def in_java(study: Study) -> None:
    built_in(study, LIZARD, LIZARD_ON_JAVA, java.GRAMMAR)


def in_python(study: Study) -> None:
    """Have radon measure what lizard does: complexity and lines, but not Halstead's measures."""
    built_in(study, RADON, [["cc", "."], ["raw", "."]], python.GRAMMAR)


def pmd(study: Study) -> None:
    study.make("install_pmd")
    prefix = tools.install(WORKFLOW / "envs/pmd.yaml")
    variables = {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}", "PMD_JAVA_OPTS": LIGHT_JVM}
    command = [
        *(prefix / "libexec/pmd/bin/pmd", "check", "--dir=.", "--threads=1", "--format=json"),
        *("--no-cache", "--no-progress", "--no-fail-on-violation", "--no-fail-on-error"),
        *(f"--rulesets={WORKFLOW / 'resources/pmd.xml'}", f"--report-file={study.folder}/found"),
    ]
    counted = {}

    def scan(checkout: Path, commit: str) -> float:
        seconds = usage.run(command, checkout, variables).cpu
        files = json.loads((study.folder / "found").read_bytes())["files"]
        counted[commit] = sum(len(file["violations"]) for file in files)
        return seconds

    ours, theirs = against(study, scan, "pmd")
    show("checkout and full scan", theirs, f"{theirs / ours:.1f} times ours (target: 25)")
    if (folded := {commit: study.violations(commit) for commit in counted}) != counted:
        raise SystemExit(f"The full scans found {counted} violations, and the workflow {folded}")
    print(f"  Both find the same numbers of violations: {', '.join(map(str, counted.values()))}")
    distinct = study.folder / "distinct"
    distinct.mkdir()
    for blob in study.blobs:
        (distinct / f"{blob}.java").write_bytes(study.history.store.read(blob))
    floor = usage.run(command, distinct, variables).cpu / len(study.states)
    remark = f"ours is {ours / floor:.2f} times it (target: 1.3)"
    show("floor: one JVM, each distinct file once", floor, remark)


def run(
    opener: Callable[[Path], History], language: Language, parts: dict[str, Callable[[Study], None]]
) -> None:
    """Run those of the parts that the command line names, or all if it names none."""
    if chosen := [part for name, part in parts.items() if name in sys.argv[1:] or not sys.argv[1:]]:
        with tempfile.TemporaryDirectory() as temporary:
            history = opener(Path(temporary))
            with history.store:
                study = Study(history, Path(temporary), language)
                for part in chosen:
                    part(study)


if __name__ == "__main__":
    run(open_history, JAVA, {"built-in": in_java, "pmd": pmd})
    if os.environ.get("AGENTDEBT_CLONES"):
        run(open_python_history, PYTHON, {"python": in_python})
    else:
        print("Python is not measured, since AGENTDEBT_CLONES is not set.")
