"""After any sequence of changes and failures, what a run calls current equals a run from nothing.

Set RANDOM_RUNS to a number of seeds for a longer search.
"""

import os
import random
import shutil

import pytest
from changing import Changing, edit_unseen, model_of, project

STEPS = 9
PROJECTS = "kitchen", "payroll"
TARGETS = (
    "results/projects/kitchen/tasks.parquet",
    "results/projects/kitchen/patches/m.parquet",
    "results/projects/kitchen/attempts/example__kitchen-1/m/patch.diff",
    "results/tables/protocol.csv",
    "results/tables/localization.csv",
    "results/tables/debt.csv",
)


def other_statuses(study, rng):
    closed = rng.choice([["Closed"], ["Closed", "Shipped"], ["Closed", "Shipped", "Open"]])
    study.settings["projects"]["kitchen"] = project("kitchen", closed)


def other_predictions(study, rng):
    one, other = study.folder / "m.jsonl", study.folder / "n.jsonl"
    one.rename(between := study.folder / "between")
    other.rename(one)
    between.rename(other)


def an_edit_that_keeps_size_and_date(study, rng):
    file, names = study.folder / "m.jsonl", ["kitchen-1", "kitchen-X"]
    edit_unseen(file, *(names[::-1] if names[1] in file.read_text() else names))


def a_sample_or_none(study, rng):
    study.settings["sample"] = rng.choice([None, {"issues": 2, "seed": rng.randrange(3)}])


def a_model_more_or_less(study, rng):
    if not study.settings["models"].pop("n", None):
        study.settings["models"]["n"] = model_of("n")


def a_project_more_or_less(study, rng):
    if not study.settings["projects"].pop("payroll", None):
        study.settings["projects"]["payroll"] = project("payroll")


def a_deleted_result(study, rng):
    if tables := sorted(study.folder.glob("results/**/*.parquet")):
        rng.choice(tables).unlink()


def no_memory(study, rng):
    shutil.rmtree(study.folder / ".snakemake", ignore_errors=True)


def a_mistyped_status(study, rng):
    study.settings["projects"]["kitchen"] = project("kitchen", ["Colsed"])
    return lambda: other_statuses(study, rng)


def predictions_cut_short(study, rng):
    whole = (file := study.folder / "m.jsonl").read_bytes()
    file.write_bytes(whole[:-20])

    def mend():
        file.write_bytes(whole)
        other_predictions(study, rng)

    return mend


CHANGES = (
    *(other_statuses, other_predictions, an_edit_that_keeps_size_and_date, a_sample_or_none),
    *(a_model_more_or_less, a_project_more_or_less, a_deleted_result, no_memory),
)
FAULTS = a_mistyped_status, predictions_cut_short


def results_in(folder):
    """A store is left out: it keeps the trees of earlier patches, which no table names."""
    files = (file for file in folder.glob("results/**/*") if "store.git" not in file.parts)
    return {str(file.relative_to(folder)): file.read_bytes() for file in files if file.is_file()}


@pytest.mark.tools
@pytest.mark.parametrize("seed", range(int(os.environ.get("RANDOM_RUNS", "2"))))
def test_a_run_gives_what_a_run_from_nothing_gives(tmp_path, seed):
    rng, study = random.Random(seed), Changing(tmp_path / "study", PROJECTS)
    del study.settings["projects"]["payroll"]
    study.run(*TARGETS)
    history = []
    for step in range(STEPS):
        change, target = rng.choice(CHANGES), rng.choice(TARGETS)
        if rng.random() < 0.5:
            mend = (fault := rng.choice(FAULTS))(study, rng)
            assert study.call("run", TARGETS[1], *rng.choice([[], ["--keep-going"]])).returncode
            mend()
            history.append(fault.__name__)
        change(study, rng)
        target = "all" if step == STEPS - 1 else target
        history += [change.__name__, target]

        (fresh := tmp_path / f"from nothing {step}").mkdir()
        done, expected = study.call("run", target), study.call("run", target, folder=fresh)
        assert done.returncode == expected.returncode, (history, done.stdout, expected.stdout)
        found, wanted = results_in(study.folder), results_in(fresh)
        if done.returncode == 0:  # An issue that is not in the sample has no diff.
            assert [name for name in wanted if found.get(name) != wanted[name]] == [], history
    assert done.returncode == 0
    left = found.keys() - wanted.keys()
    assert left <= {TARGETS[2], TARGETS[2].replace("patch.diff", "attempt.json")}, history
