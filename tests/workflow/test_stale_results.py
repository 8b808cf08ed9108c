"""No command passes off an earlier result as current."""

import json
import os
import re
import shutil
from importlib.metadata import packages_distributions, version

import pandas as pd
import pytest
from changing import Changing, edit_unseen, model_of, project
from packaging.utils import canonicalize_name
from studies import command, loaded_late, read_lines, rules_run, run, table, write_lines

from agentdebt.core.runtime import stamps
from agentdebt.core.runtime.code_digest import packages_used_by, used_by

OURS = {"agentdebt", "snakemake"}
KITCHEN = "results/projects/kitchen"
TASKS = f"{KITCHEN}/tasks.parquet"


@pytest.fixture
def study(tmp_path):
    return Changing(tmp_path / "study")


def rows(study, file):
    return pd.read_parquet(study.folder / file)


def test_plan_and_freeze_after_a_failed_job(study):
    projects = study.settings["projects"]
    for last, closed, tasks in (("plan", ["Closed", "Shipped"], 3), ("freeze", ["Shipped"], 2)):
        projects["kitchen"] = project("kitchen", ["Closed"])
        assert study.call("plan").returncode == 0
        assert len(rows(study, TASKS)) == 1
        projects["kitchen"] = project("kitchen", ["Colsed"])
        assert study.call(last).returncode == 1
        projects["kitchen"] = project("kitchen", closed)
        assert study.call(last).returncode == 0
        assert len(rows(study, TASKS)) == tasks
    frozen = (study.folder / "study.frozen.json").read_text()
    assert "example__kitchen-3" in frozen
    assert "example__kitchen-1" not in frozen


def test_the_report_after_a_failed_job_and_without_what_the_study_has_lost(tmp_path):
    study = Changing(tmp_path / "study", ["kitchen", "payroll"])
    study.settings["models"]["n"] = model_of("n")
    diff = study.folder / f"{KITCHEN}/attempts/example__kitchen-1/m/patch.diff"
    snapshot = "results/projects/payroll/snapshots/PAYROLL-1.json"
    study.run("all", diff.relative_to(study.folder), snapshot)
    assert set(rows(study, f"{KITCHEN}/patches/m.parquet")["status"]) == {"applied"}
    (own := study.folder / f"{KITCHEN}/patches/my notes.txt").write_text("Mine.")

    (study.folder / "m.jsonl").write_text("{")
    assert study.call("run", "results/report.html").returncode == 1
    write_lines(study.folder / "m.jsonl", [{"instance_id": "none", "model_patch": None}])
    study.run("results/report.html")
    assert set(table(study.folder, "attrition", model="m", project="kitchen")["reason"]) == {
        "missing"
    }

    del study.settings["projects"]["payroll"], study.settings["models"]["n"]
    assert "Nothing to be done" in study.run(TASKS)
    results = study.folder / "results"
    assert [folder.name for folder in results.glob("projects/*")] == ["kitchen"]
    assert list(results.rglob("n.parquet")) == []
    assert not diff.exists()
    assert own.read_text() == "Mine."


def test_no_history_of_earlier_patches_outlives_carrying(study):
    names = "tables/histories.csv", "tables/rewrites.csv", "projects/kitchen/carried/tasks.parquet"
    files = [f"results/{name}" for name in names]
    study.run(*files)
    study.settings |= {"carry": False, "models": {"m": model_of("n")}}
    study.run()
    assert [file for file in files if (study.folder / file).exists()] == []
    assert set(table(study.folder, "compounding")["trajectory"]) == {"added_up"}


def test_lost_projects_and_models_go_though_snakemake_has_forgotten_them(tmp_path):
    study = Changing(tmp_path / "study", ["kitchen", "payroll"])
    study.run("results/projects/payroll/snapshots/issues.txt", f"{KITCHEN}/patches/m.parquet")
    shutil.rmtree(study.folder / ".snakemake")
    del study.settings["projects"]["payroll"], study.settings["models"]
    study.run(f"{KITCHEN}/reported.parquet")
    assert [folder.name for folder in study.folder.glob("results/projects/*")] == ["kitchen"]
    assert list(study.folder.glob("results/**/m.parquet")) == []
    assert (study.folder / TASKS).exists()


def test_an_input_that_is_edited_and_keeps_its_size_and_date(study):
    study.run(TASKS)
    edit_unseen(study.folder / "kitchen.jsonl", '"Closed"', '"Paused"')
    study.run(TASKS)
    assert list(rows(study, TASKS)["issue"]) == ["example__kitchen-2", "example__kitchen-3"]


def test_a_file_too_large_to_hash_gets_a_new_stamp_too(tmp_path):
    with (file := tmp_path / "large").open("wb") as stream:
        stream.truncate(2**30)
    before, status = stamps.stamp(file), file.stat()
    while file.stat().st_ctime_ns == status.st_ctime_ns:  # The file system's clock is coarse.
        with file.open("r+b") as stream:
            stream.write(b"edited")
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert stamps.stamp(file) != before


@pytest.mark.parametrize(
    ("package", "target", "rerun"),
    [
        ("tree_sitter_java", f"{KITCHEN}/entities/m.parquet", "patches"),
        ("scipy", "results/tables/tests.csv", "hypotheses"),
    ],
)
def test_an_upgraded_package_reruns_what_uses_it(study, monkeypatch, package, target, rerun):
    targets = target, "results/tables/protocol.csv"
    study.run(*targets)
    (about := study.folder / f"upgrade/{package}-99.0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 99.0\n")
    monkeypatch.setenv("PYTHONPATH", str(about.parent), prepend=os.pathsep)
    monkeypatch.setenv("WARM_PYTHONS", "")  # They would not look in the new folder.
    jobs = rules_run(study.run(*targets))
    assert rerun in jobs
    assert "predictions" not in jobs
    named = table(study.folder, "protocol", item=package.replace("_", "-"))
    assert named["value"].item() == "99.0"


def test_an_import_counts_wherever_it_stands(tmp_path):
    late = "x = 1\n\n\ndef f():\n    if x: from agentdebt.code import roles\n\n\ny = 2\n"
    for name, rest in {"plain.py": "", "quoted.py": "z = '''\nimport scipy\n\nend'''\n"}.items():
        (script := tmp_path / name).write_text(late + rest)
        assert "roles.py" in {file.name for file in used_by(script)}
        assert "scipy" not in packages_used_by(script)


def test_every_package_that_a_script_imports_has_a_version(root):
    installed = packages_distributions()
    for script in [*root.glob("scripts/**/*.py"), *loaded_late()]:
        modules = (file for file in used_by(script) if file.suffix == ".py")
        lines = "\n".join(file.read_text() for file in modules)
        found = {name for name, own in packages_used_by(script).items() if own}
        for module in set(re.findall(r"^ *(?:from|import) (\w+)", lines, re.MULTILINE)):
            if owners := {canonicalize_name(own) for own in installed.get(module, [])} - OURS:
                assert owners & found, (script.name, module)
    assert packages_used_by(root / "scripts/replay/hypotheses.py")["scipy"] == version("scipy")


def test_test_results_of_other_patches_stop_the_run(study):
    target, file = "results/test_results/m.parquet", study.folder / "tested.json"
    file.write_text(json.dumps({"resolved_ids": ["example__kitchen-1"]}))
    study.settings["models"]["m"]["test_results"] = file.name
    study.run(target)

    # No result is about the patches that change here.
    first, *others = read_lines(study.folder / "m.jsonl")
    write_lines(study.folder / "m.jsonl", [first, *(row | {"model_patch": ""} for row in others)])
    study.run(target)

    study.settings["models"]["m"]["predictions"] = "n.jsonl"
    (study.folder / "tested.json.csv").write_text("instance_id,resolved\nexample__kitchen-1,yes\n")
    for name in ("tested.json.csv", "tested.json"):  # Saving it anew changes nothing.
        study.settings["models"]["m"]["test_results"] = name
        refused = study.call("run", target)
        assert refused.returncode == 1
        assert f"{name} describes other patches than those that `m` has now" in refused.stdout
    (study.folder / refused.stdout.split("patches, delete ")[1].split()[0]).unlink()
    study.run(target)

    study.settings["models"]["m"]["predictions"] = "m.jsonl"
    file.write_text(json.dumps({"resolved_ids": [], "unresolved_ids": ["example__kitchen-1"]}))
    study.run(target)
    assert list(rows(study, target)["passed"]) == [False]


def test_a_refresh_fetches_the_newer_fixes(repository, tmp_path):
    def fix(number):
        source = f"class Till {{ int total() {{ return {number}; }} }}"
        repository.commit({"src/main/java/Till.java": source}, f"SHOP-{number}: mend the total")
        issue = {"title": "The total is wrong", "body": "It is.", "status": "closed"}
        issues = [issue | {"key": f"SHOP-{own}"} for own in range(1, number + 1)]
        write_lines(tmp_path / "issues.jsonl", issues)

    def excluded():
        run(tmp_path, "study.yaml", target := "results/projects/shop/tasks.parquet")
        return list(pd.read_parquet(tmp_path / target)["excluded"].fillna("a task"))

    repository.commit({"src/main/java/Till.java": "class Till {}"})
    shop = {"repository": repository.path.as_uri(), "issues": {"file": "issues.jsonl"}}
    (tmp_path / "study.yaml").write_text(json.dumps({"projects": {"shop": shop}}))
    fix(1)
    assert excluded() == ["a task"]
    fix(2)
    assert excluded() == ["a task", "no_link"], "nothing is fetched unasked"
    assert command("agentdebt", tmp_path, "refresh", "study.yaml").returncode == 0
    assert excluded() == ["a task", "a task"]
