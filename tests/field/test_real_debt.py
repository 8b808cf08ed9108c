"""Opt-in: the debt of ten real pull requests, against a full scan of both sides."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from measuring import from_nothing, logged_history
from studies import run

from agentdebt.code.analyzers.ruff.rules import GROUP_OF
from agentdebt.code.analyzers.scanners.runner import unpack
from agentdebt.code.languages.registry import named
from agentdebt.code.sources import Sources
from agentdebt.core.git.store import Store
from agentdebt.core.runtime import tools
from agentdebt.core.runtime.bundled import WORKFLOW

CLONES = os.environ.get("AGENTDEBT_CLONES")
pytestmark = pytest.mark.skipif(not CLONES, reason="needs AGENTDEBT_CLONES")


def by_pmd(folder):
    prefix = tools.install(WORKFLOW / "envs/pmd.yaml")
    command = [prefix / "libexec/pmd/bin/pmd", "check", "--dir=.", "--format=json", "--no-cache"]
    command.append(f"--rulesets={WORKFLOW / 'resources/pmd.xml'}")
    path = {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.defpath}"}
    done = subprocess.run(command, cwd=folder, env=path, capture_output=True)
    return sum(len(file["violations"]) for file in json.loads(done.stdout)["files"])


def by_ruff(folder):
    command = [Path(sys.executable).with_name("ruff"), "check", "--isolated", "--ignore-noqa"]
    command += ["--output-format=json", "--select", ",".join(GROUP_OF), "--target-version=py314"]
    return len(json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout))


@pytest.mark.parametrize(
    ("name", "language", "count"),
    [("copilot-sdk-java", "java", by_pmd), ("PyAirbyte", "python", by_ruff)],
)
def test_five_pull_requests_values_equal_a_full_scan(tmp_path, name, language, count):
    clone = Path(CLONES, name).resolve()
    study = {"field": {"repositories": {name: str(clone)}}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    run(tmp_path, "study.yaml", "field")
    results = tmp_path / "results/field"
    changes = pd.read_parquet(results / "debt/changes.parquet")
    changes = changes.query("status == 'measured' and cohort in ['Copilot', 'Devin'] and ~lone")
    pulls = pd.read_parquet(results / "pull_requests.parquet").merge(changes[["commit"]])
    values = pd.read_parquet(results / f"parts/{name}/debt/metrics.parquet")
    compared = moved = 0
    with Store(clone) as store:
        sources = Sources(store, language=named(language))
        for pull in pulls.sample(5, random_state=1).itertuples():
            own = values[values["commit"] == pull.commit].set_index(["analyzer", "metric"])
            moved += (own["landed"] != own["before"]).any()
            for side, commit in (("before", pull.base), ("landed", pull.commit)):
                listed = sources.of(store.commit(commit).tree)
                files = {f.path: store.read(f.blob) for f in listed if f.role == "production"}
                history = logged_history(sources, pull.base)
                history.follow(store, pull.base, commit)
                for analyzer in ("syntax", "architecture"):
                    expected = from_nothing(files, analyzer, history, sources.language)
                    for metric, value in own.loc[analyzer, side].dropna().items():
                        assert value == pytest.approx(expected[metric]), (pull.number, side, metric)
                        compared += 1
                unpack(files, folder := tmp_path / f"{pull.commit}-{side}")
                assert own[side].xs("violations", level="metric").item() == count(folder)
    assert (moved, compared > 600) == (5, True)
