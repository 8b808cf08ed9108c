"""Each chained step's own metrics, verdict and lines, through the real workflow."""

import json

import pandas as pd
import pytest
from chaining import chained_model, task_of, write_project
from scripted_endpoint import say, serve, turn
from scripted_studies import MAIN
from studies import run, table

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.per_file import fold_of
from agentdebt.code.analyzers.states import files_on, measure_states
from agentdebt.code.analyzers.syntax.files import Syntax
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.chains.chain import Chain
from agentdebt.replay.chains.step_metrics import routes_through, step_rows

P = "results/projects/p"
METRICS = f"{P}/chained/m/metrics/syntax.parquet"
VERDICTS = f"{P}/chained/m/verification.parquet"
ALONE = f"{P}/verification/m.parquet"


def answer(request):
    """It adds a TODO, a test with another, and a line. Its second class does not compile."""
    n = task_of(request)
    value = "true" if n == 2 else n
    return say(
        "done"
        if turn(request)
        else f'echo "class Own{n} {{ int own = {value}; }} // TODO" > {MAIN}/Own{n}.java; '
        f'mkdir -p src/test/java; echo "class OwnTest {{ }} // TODO" > src/test/java/OwnTest.java; '
        f'sed -i "1a int own{n};" {MAIN}/Shared.java'
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("steps")
    write_project(folder, tasks=3)
    project = {"repository": "clone", "issues": {"file": "issues.jsonl"}, "build": {"command": ":"}}
    with serve(answer) as endpoint:
        models = {"m": chained_model(endpoint.address, "synthetic")}
        study = {"projects": {"p": project}, "models": models, "analyzers": ["syntax"]}
        (folder / "study.yaml").write_text(json.dumps(study | {"verify": "compile"}))
        targets = METRICS, VERDICTS, ALONE, "results/tables/rewrites.csv"
        run(folder, "study.yaml", *targets, "--cores", "1")
    return folder


def test_a_step_is_measured_from_its_own_start_in_each_scope(folder):
    rows = pd.read_parquet(folder / METRICS).query("metric == 'admitted_debt'")
    found = {
        s: [*zip(own["before"], own["after"], strict=True)] for s, own in rows.groupby("scope")
    }
    # The history takes only production code, so no start has the earlier test.
    assert found["production"] == [(0, 1), (1, 2), (2, 3)]
    assert found["all"] == [(0, 2), (1, 3), (2, 4)]


def test_the_first_step_has_the_independent_metrics(folder):
    files = METRICS, f"{P}/metrics/syntax/m.parquet"
    chained, alone = (pd.read_parquet(folder / file).query("issue == 't-1'") for file in files)
    assert len(chained) > 30
    pd.testing.assert_frame_equal(chained, alone)


def test_a_step_whose_start_is_not_known_has_no_value_before(folder, tmp_path):
    files = {name: folder / P / f"{name}.parquet" for name in ("tasks", "tags", "steps")}
    with open_sources(folder / P / "store.git", {}) as sources:
        chain, language = Chain(sources, files), sources.language
        steps = chain.walk(lambda task, start: None).patches
        routes = routes_through(sources, chain.tasks.values(), {"m": steps})
        blobs = [file.blob for file in files_on(routes)]
        facts = facts_of(blobs, Syntax(language), sources.store, tmp_path)
        folds = {"syntax": fold_of("syntax", WORKFLOW / "resources/metrics.csv", language)}
        rows = step_rows("m", steps, measure_states(routes, folds, facts, sources)["syntax"])
    own = (row for row in rows if (row["metric"], row["scope"]) == ("admitted_debt", "all"))
    found = sorted((row["issue"], row["before"], row["after"], row["missing"]) for row in own)
    assert found == [(f"t-{n}", 0 if n == 1 else None, None, "missing") for n in (1, 2, 3)]


def test_a_step_after_one_that_does_not_compile_is_unknown(folder):
    steps, alone = (pd.read_parquet(folder / file) for file in (VERDICTS, ALONE))
    assert list(alone["verdict"]) == ["compiles", "does_not_compile", "compiles"]
    assert list(steps["verdict"]) == ["compiles", "does_not_compile", "unknown"]
    assert steps["detail"][2].startswith(f"its start does not compile: {MAIN}/Own2.java")
    assert set(steps["source"]) == {"run"}


def test_both_histories_lines_are_followed(folder):
    rows = table(folder, "rewrites", project="(all)")
    columns = ["trajectory", "side", "tasks", "lines", "lines_in_fix", "lines_apart"]
    assert rows[columns].to_numpy().tolist() == [
        [trajectory, *counts]
        for trajectory in ("carried", "chained")
        for counts in (["human", 3, 3, 3, 0], ["model", 3, 3, 0, 3])
    ]
