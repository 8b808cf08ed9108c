"""What each change reruns, in one study that the tests change in turn."""

import os
import shutil
from types import SimpleNamespace

import pytest
import yaml
from attempting import python_agent
from scripted_endpoint import say, serve
from studies import command, copy_workflow, rules_run, run, table

from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate

END = {"protocol": 1, "report": 1, "all": 1}
INFERENCE = dict.fromkeys(("hypotheses", "compounding_tests", "answers", "cases"), 1) | END
ANALYSIS = dict.fromkeys(("attrition", "debt", "trajectories", "compounding"), 1) | INFERENCE
# One job each: in a study of two projects, those of the other stay as they are.
CARRYING = dict.fromkeys(("carry", "accounts", "measure_histories_built_in"), 1)
CARRYING |= dict.fromkeys(("line_fates", "rewrites"), 1)
SCORING = dict.fromkeys(("localize", "localization", "measure_built_in"), 1) | CARRYING | ANALYSIS


def project(name):
    return {name: {"repository": f"{name}.git", "issues": {"file": f"{name}.jsonl"}}}


@pytest.fixture(scope="module")
def study(root, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reruns")
    generate(folder, 3, [d for d in DOMAINS if d.name in ("kitchen", "payroll")], releases=2)
    shutil.copy(root / "resources/prompt.yaml", folder)
    with serve(lambda _: say("done")) as endpoint, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        settings = {
            "projects": project("kitchen"),
            "models": {"m": python_agent() | {"model": "scripted", "endpoint": endpoint.address}},
            "analyzers": ["architecture"],
            "verify": False,
            "sample": {"issues": 2},
            "attempts": {"prompt": "prompt.yaml"},
        }

        def rerun(*arguments, **changes):
            """The jobs that ran, and the attempts that were paid for."""
            settings.update(changes)
            (folder / "study.yaml").write_text(yaml.safe_dump(settings))
            before = len(endpoint.requests)
            jobs = rules_run(run(folder, "study.yaml", *arguments))
            return dict(jobs), len(endpoint.requests) - before

        assert rerun()[1] == 2
        yield SimpleNamespace(folder=folder, settings=settings, rerun=rerun)


def test_no_change(study):
    assert study.rerun() == ({}, 0)


def test_alpha(study):
    assert study.rerun(alpha=0.01) == (INFERENCE, 0)


def test_the_budget(study):
    assert study.rerun(budget={"tokens": 10**6}) == ({"setup": 1, "plan": 1}, 0)


def test_a_new_model(study):
    new = {"agent": "recorded", "predictions": "synthetic-peer.jsonl"}
    jobs, paid = study.rerun(models=study.settings["models"] | {"new": new})
    assert (jobs, paid) == ({"predictions": 1, "patches": 1} | SCORING, 0)


def test_a_larger_sample(study):
    planning = {"sample": 1, "steps": 1, "snapshots": 1, "plan": 1, "attempt": 1, "patches": 3}
    assert study.rerun(sample={"issues": 3}) == (planning | SCORING, 1)


def test_the_prompt_even_if_the_cost_is_asked_first(study):
    prompt = study.folder / "prompt.yaml"
    prompt.write_text(prompt.read_text().replace("Resolve the", "Mend the"))
    assert rules_run(command("agentdebt", study.folder, "plan", "study.yaml").stdout) == {
        "snapshots": 1
    }
    refused = command("agentdebt", study.folder, "run", "study.yaml")
    assert "3 finished attempts, such as" in refused.stdout
    before = dict(rules_run(refused.stdout))
    assert before.keys() <= {"protocol"}

    jobs, paid = study.rerun("--config", "pay=again")
    planning = {"setup": 1, "plan": 1, "attempt": 3, "patches": 1}
    assert (before | jobs, paid) == (planning | SCORING, 3)


def test_a_new_project(study):
    study.rerun(sample=None)  # A sample is drawn from all projects, and so would change.
    mining = dict.fromkeys(("export", "store", "links", "tags", "tasks", "steps", "snapshots"), 1)
    planning = {"setup": 1, "plan": 1, "attempt": 4, "patches": 3}
    jobs, paid = study.rerun(projects=project("kitchen") | project("payroll"))
    assert (jobs, paid) == (mining | planning | SCORING, 4)


def test_without_snakemakes_memory_a_changed_setting_is_not_missed(study):
    shutil.rmtree(study.folder / ".snakemake")
    assert study.rerun(cutoff="2000-01-01")[1] == 0
    assert table(study.folder, "attrition", reason="after_cutoff", model="m")["count"].sum() == 8


def test_an_analyzers_setting(study, root):
    study.rerun(projects=project("kitchen"), analyzers=["architecture", "pmd"])
    shutil.copy(root / "resources/pmd.xml", study.folder / "rules.xml")
    measuring = {"measure_pmd": 1, "measure_histories_pmd": 1}
    assert study.rerun(pmd={"ruleset": "rules.xml"}) == (measuring | ANALYSIS, 0)


@pytest.fixture(scope="module")
def library(study, root, tmp_path_factory):
    """A copy to edit, which the study uses from now on."""
    copy = copy_workflow(root, tmp_path_factory.mktemp("library")) / "src"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(copy), prepend=os.pathsep)
        study.rerun()
        yield copy


def test_an_edit_to_the_statistics(study, library):
    file = library / "agentdebt/core/stats/paired.py"
    file.write_text(file.read_text().replace("no variation: the arms", "edited: the arms"))
    assert study.rerun() == (INFERENCE, 0)


def test_an_edit_to_a_template(study, library):
    with (library / "agentdebt/core/report/templates/style.css").open("a") as style:
        style.write(".edited { color: red }\n")
    # The case pages take their formats of numbers from the same package.
    assert study.rerun() == ({"cases": 1, "report": 1, "all": 1}, 0)
    assert ".edited" in (study.folder / "results/report.html").read_text()
