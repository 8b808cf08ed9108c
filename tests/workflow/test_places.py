"""Studies in folders that are unusual: closed to writing, or with braces in their names."""

import os
import subprocess
import sys

import pytest
from changing import Changing
from studies import copy_workflow, table


def test_braces_in_the_name_of_a_folder_or_file(tmp_path, root, monkeypatch):
    """The workflow lies there too, as it does if the study's folder has the virtual environment."""
    study = Changing(tmp_path / "study {old}")
    library = copy_workflow(root, study.folder / "{project}") / "src"
    monkeypatch.setenv("PYTHONPATH", str(library), prepend=os.pathsep)
    (study.folder / "m.jsonl").rename(study.folder / "{model}.jsonl")
    (study.folder / "tested {1}.csv").write_text("instance_id,resolved\nexample__kitchen-1,true\n")
    (study.folder / "labels {a}").mkdir()
    (study.folder / "labels {a}/rater-1.csv").write_text("case,answer\n")
    study.settings["models"]["m"] |= {"predictions": "{model}.jsonl"}
    study.settings["models"]["m"] |= {"test_results": "tested {1}.csv"}
    study.settings |= {"title": "{title}", "ledger": "{ledger}", "audit": {"labels": "labels {a}"}}
    assert study.call("freeze").returncode == 0
    study.run()
    assert table(study.folder, "attrition", model="m", reason="applied")["count"].item() == 3

    study.settings["synthetic"] = {"folder": "made", "seed": 3}
    study.settings["models"]["m"]["predictions"] = "made/synthetic-peer.jsonl"
    study.run("results/predictions/m.parquet")


def test_a_python_in_such_a_folder(tmp_path, monkeypatch):
    study = Changing(tmp_path / "study {old}")
    (environment := study.folder / ".venv").symlink_to(sys.prefix)
    study.write()
    monkeypatch.setenv("WARM_PYTHONS", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    target = "results/projects/kitchen/reported.parquet"
    start = "from agentdebt.cli.main import app; app()"
    python = environment / "bin/python"
    subprocess.run([python, "-c", start, "run", "study.yaml", target], cwd=study.folder, check=True)
    assert (study.folder / target).exists()


@pytest.fixture
def closed(tmp_path):
    """A place where not even root can write."""
    (tmp_path / "a file").touch()
    return tmp_path / "a file/home"


def test_a_home_that_cannot_be_written_to(tmp_path, closed, monkeypatch):
    study = Changing(tmp_path / "study")
    monkeypatch.setenv("HOME", str(closed))
    monkeypatch.setenv("WARM_PYTHONS", "")  # They have looked for the home already.
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    study.run("results/projects/kitchen/tasks.parquet")
    assert (study.folder / "results/projects/kitchen/tasks.parquet").exists()


@pytest.mark.parametrize("verb", ["run", "plan"])
def test_a_current_folder_that_cannot_be_written_to(tmp_path, verb):
    refused = Changing(tmp_path / "study").call(verb, folder="/proc")
    assert refused.returncode == 1
    assert "/proc cannot be written to" in refused.stdout
