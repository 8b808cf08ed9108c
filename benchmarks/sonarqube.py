"""SonarQube by file on 200 consecutive fixes, against a whole scan of each state.

Ours is the workflow's job with a cold cache, and with the start of Snakemake and of the server.
The baseline is one scan of all files for each of 20 states, on the server that is by then warm.
The folded values of those states must equal SonarQube's own scan of them, file by file.
"""

import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from statistics import mean

import pandas as pd
import usage
import yaml
from analyzers import Study, show
from history import open_history

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.report import Report
from agentdebt.code.analyzers.scanners import java
from agentdebt.code.analyzers.scanners.runner import ScanRunner, unpack
from agentdebt.code.analyzers.scanners.scanner import state_values
from agentdebt.code.analyzers.scanners.sonarqube.scanner import SonarQube
from agentdebt.code.analyzers.scanners.sonarqube.server import private_server
from agentdebt.code.analyzers.tables import METRICS
from agentdebt.code.sources import Sources
from agentdebt.core.runtime.bundled import WORKFLOW

SAMPLED_FIXES = 10
TARGET, TARGET_MEGABYTES = 30, 4000
CATALOGUE = read_catalogue(WORKFLOW / "resources/metrics.csv", ["sonarqube"])
SIDES = "before", "after"

Files = Mapping[str, bytes]


def scan(section: dict, files: Files, how: str, classes: Path | None = None) -> Report:
    """Have SonarQube scan one state by itself, duplication included."""
    scanner = SonarQube(section | {"scan": how})
    scanner.properties.pop("sonar.cpd.exclusions", None)
    scanner.properties |= {"sonar.java.binaries": str(classes)} if classes else {}
    return ScanRunner("sonarqube", scanner, 120).uncached(files)


def files_of(study: Study, commit: str, *roles: str) -> Files:
    sources = Sources(store := study.history.store, {})
    listed = sources.of(store.commit(commit).tree)
    return {file.path: store.read(file.blob) for file in listed if file.role in roles}


def peak_megabytes_of_server() -> float:
    """Return the sum of the peaks of its processes, which is at least the peak of their sum."""
    own = (process for process in usage.descendants() if process.name() == "java")
    statuses = (Path(f"/proc/{process.pid}/status").read_text() for process in own)
    return sum(int(status.partition("VmHWM:")[2].split()[0]) for status in statuses) * 1024 / 1e6


def fold(study: Study, section: dict, start: float) -> float:
    """Run the workflow's job, and return the CPU seconds per state since `start`."""
    file = study.folder / "study.yaml"
    keys = {"analyzers": ["sonarqube"], "sonarqube": section}
    file.write_text(yaml.safe_dump(yaml.safe_load(file.read_text()) | keys))
    used = study.make("results/projects/p/metrics/sonarqube/human.parquet")
    seconds, server = usage.all_cpu_seconds() - start, peak_megabytes_of_server()
    remark = (
        f"{1 - used.cpu / seconds:.0%} of it the server's; {used.megabytes:.0f} MB, and "
        f"{server:.0f} MB in the server (target: {TARGET_MEGABYTES} in all)"
    )
    return show("sonarqube, by file", seconds / len(study.states), remark)


def compare(study: Study, section: dict, ours: float) -> None:
    """Scan both sides of evenly spaced fixes, and print the cost and the values of whole scans."""
    rows = METRICS.frame(study.folder / "results/projects/p/metrics/sonarqube/human.parquet")
    folded = rows[rows.scope == "all"].set_index(["issue", "metric"])
    values, seconds, lost, gained = {}, [], Counter(), Counter()
    for number in range(SAMPLED_FIXES):
        fix = number * (len(study.commits) // 2 - 1) // (SAMPLED_FIXES - 1)
        for side, commit in zip(SIDES, study.commits[2 * fix :], strict=False):
            start = usage.all_cpu_seconds()
            whole = scan(section, files := files_of(study, commit, "production", "test"), "whole")
            seconds.append(usage.all_cpu_seconds() - start)
            own = scan(section, files, "by_file")
            expected, found = state_values(own.readings, CATALOGUE), folded.loc[f"fix-{fix}", side]
            if wrong := {
                n: (found[n], value) for n, value in expected.items() if found[n] != value
            }:
                raise SystemExit(f"At {commit}, folded and scanned values differ: {wrong}")
            values["by file", side, fix] = expected
            values["whole", side, fix] = state_values(whole.readings, CATALOGUE)
            lost.update(smell[0] for smell in (smells(whole) - smells(own)).elements())
            gained.update(smell[0] for smell in (smells(own) - smells(whole)).elements())
            print(f"    {commit[:10]}: equal; its whole scan took {seconds[-1]:.0f} s", flush=True)
    theirs = mean(seconds)
    show("a whole scan of each state", theirs, f"{theirs / ours:.1f} times ours (target: {TARGET})")
    print(f"  All {len(seconds)} folded states equal SonarQube's own scan, file by file.")
    print(distances(pd.DataFrame(values).T.sort_index()).round(2).to_string())
    for name, rules in (("Lost", lost), ("Found only", gained)):
        each = (f"{rule} {count / len(seconds):.1f}" for rule, count in rules.most_common())
        print(f"  {name} by file, per state: {', '.join(each)}")


def smells(report: Report) -> Counter[tuple[str, str, int | None]]:
    return Counter((finding.rule, finding.path, finding.line) for finding in report.findings)


def distances(values: pd.DataFrame) -> pd.DataFrame:
    """Return each metric's distance from the whole scan, in totals and in the fixes' changes."""
    own, whole = values.loc["by file"], values.loc["whole"]
    changes = [side.loc["after"] - side.loc["before"] for side in (own, whole)]
    return pd.DataFrame(
        {
            "mean total, whole": whole.mean(),
            "by file, %": (own / whole - 1).mean() * 100,
            "mean size of a change": changes[1].abs().mean(),
            "mean distance": (changes[0] - changes[1]).abs().mean(),
            "equal changes": (changes[0] == changes[1]).sum(),
        }
    )


def with_classes(study: Study, section: dict) -> None:
    """Print what compiled classes bring back of the smells in the last state's production code."""
    files = files_of(study, study.commits[-1], "production")
    unpack(files, sources := study.folder / "sources")
    classes = study.folder / "classes"
    usage.run(
        [java.java().with_name("javac"), "-encoding", "ISO-8859-1", "-d", classes, *files], sources
    )
    shutil.rmtree(sources)
    whole = smells(scan(section, files, "whole"))
    print(f"  Of the {whole.total()} smells that a whole scan finds in production code:")
    for name, given in (("alone", None), ("with the compiled classes", classes)):
        own = smells(scan(section, files, "by_file", given))
        print(
            f"    each file {name} loses {(whole - own).total()}, and adds {(own - whole).total()}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        history = open_history(Path(temporary))
        with history.store:
            prepared = Study(history, Path(temporary))
            SonarQube({"server": None, "token_env": None, "scan": "by_file"}).prepare()
            before_the_server = usage.all_cpu_seconds()
            # The workflow would stop a server of its own, whose time could then not be read.
            with private_server() as api:
                os.environ["SONAR_TOKEN"] = api.token
                server = {"server": api.address, "token_env": "SONAR_TOKEN"}
                compare(prepared, server, fold(prepared, server, before_the_server))
                with_classes(prepared, server)
