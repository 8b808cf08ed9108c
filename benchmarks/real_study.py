"""The same real studies by the first release and by today's code: their CPU time and their values.

One is SWE-bench-Java with its five recorded models. The other has the human's patches of Dubbo, a
project of many modules, from Multi-SWE-bench. Each version starts in an empty folder, and runs on
one core every job that the tables of `syntax`, `architecture` and localization need: from the
clone to the tasks, assessing the patches, measuring them and the releases, and scoring them.
Snakemake's own time counts. Verification and carrying, which the release lacks, do not run, nor do
other analyzers, the statistics and the report.

It needs AGENTDEBT_CLONES and AGENTDEBT_DATA. Name `swe-bench-java` or `dubbo` to run only that one.
"""

import compileall
import json
import os
import sys
import tarfile
import tempfile
from io import BytesIO
from pathlib import Path
from typing import Any

import usage
import yaml
from release_values import compare

from agentdebt.code.analyzers.tables import METRICS
from agentdebt.core.git.command import git
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.tables.stages import PATCHES, SCORES, TAGS

RELEASE = "e1a8c31"
TARGET = 0.5
ANALYZERS = ["syntax", "architecture"]
LATER_KEYS = {"verify": False, "carry": False}  # for what the release lacks

Study = dict[str, Any]  # its projects and models, in keys and formats that both versions read


def swe_bench_java(clones: Path, data: Path, _: Path) -> Study:
    shipped = yaml.safe_load((WORKFLOW / "config/swe-bench-java.yaml").read_bytes())
    projects = {
        name: {
            "repository": str(clones / name),
            "issues": own["issues"] | {"file": str(data / own["issues"]["file"])},
        }
        for name, own in shipped["projects"].items()
    }
    models = {
        name: {"agent": "recorded", "predictions": str(data / own["predictions"])}
        for name, own in shipped["models"].items()
    }
    return {"projects": projects, "models": models}


def dubbo(clones: Path, data: Path, folder: Path) -> Study:
    rows = (data / "benchmark-formats/apache__dubbo_dataset.jsonl").read_bytes().splitlines()
    file = folder / "dubbo.jsonl"
    file.write_text("\n".join(json.dumps(as_instance(json.loads(row))) for row in rows))
    project = {"repository": str(clones / "dubbo"), "issues": {"file": str(file)}}
    return {"projects": {"dubbo": project}, "models": {}}


def as_instance(row: dict[str, Any]) -> dict[str, str]:
    """Return a row of Multi-SWE-bench in SWE-bench's form."""
    issue = row["resolved_issues"][0]
    return {
        "instance_id": row["instance_id"],
        "base_commit": row["base"]["sha"],
        "problem_statement": f"{issue['title']}\n{issue['body']}",
        "patch": row["fix_patch"],
        "test_patch": row["test_patch"],
    }


def unpacked_release(folder: Path) -> Path:
    with tarfile.open(fileobj=BytesIO(git("-C", WORKFLOW, "archive", RELEASE))) as archive:
        archive.extractall(folder, filter="data")
    return folder


def run(code: Path, study: Study, folder: Path) -> list[float]:
    """Return the CPU seconds until the patches are assessed, and those of all that follows.

    Both versions run on today's Python and libraries.
    """
    compileall.compile_dir(code / "src", quiet=1)
    folder.mkdir()
    (folder / "study.yaml").write_text(
        yaml.safe_dump(study | {"analyzers": ANALYZERS, "cutoff": None})
    )
    assessed = [PATCHES.file.replace("{model}", model) for model in ("human", *study["models"])]
    measured = METRICS.file.replace("{analyzer}/{model}", f"{ANALYZERS[0]}/human")
    command = sys.executable, "-c", "from agentdebt.cli.main import app; app()", "run", "study.yaml"
    spent = []
    for stage in ([TAGS.file, *assessed], [measured, SCORES.file]):
        targets = (file.format(project=name) for name in study["projects"] for file in stage)
        variables = {"PYTHONPATH": str(code / "src")}
        spent.append(usage.run([*command, *targets, "--cores", 1], folder, variables).cpu)
    return spent


def show(release: list[float], today: list[float]) -> None:
    print(f"  {'CPU seconds':36} {RELEASE:>8} {'today':>8} {'ratio':>6}")
    stages = "making tasks and assessing patches", "measuring and localizing", "the whole"
    for stage, old, new in zip(stages, [*release, sum(release)], [*today, sum(today)], strict=True):
        target = f" (target: at most {TARGET})" * (stage == stages[-1])
        print(f"  {stage:36} {old:8.1f} {new:8.1f} {new / old:6.2f}{target}", flush=True)


def main(clones: Path, data: Path, folder: Path) -> None:
    release = unpacked_release(folder / "release")
    for name, make in {"swe-bench-java": swe_bench_java, "dubbo": dubbo}.items():
        if name in sys.argv[1:] or not sys.argv[1:]:
            print(f"{name}, with the built-in analyzers and localization", flush=True)
            study, old, new = make(clones, data, folder), folder / f"{name}-0", folder / f"{name}-1"
            show(run(release, study, old), run(WORKFLOW, study | LATER_KEYS, new))
            compare(old, new, list(study["projects"]))


if __name__ == "__main__":
    places = [os.environ.get(name) for name in ("AGENTDEBT_CLONES", "AGENTDEBT_DATA")]
    if all(places):
        with tempfile.TemporaryDirectory() as temporary:
            main(*(Path(place).resolve() for place in places), Path(temporary))
    else:
        print("The real studies are skipped: they need AGENTDEBT_CLONES and AGENTDEBT_DATA")
