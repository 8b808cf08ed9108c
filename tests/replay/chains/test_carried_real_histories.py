"""The controls of carrying on real histories, where each commit that names an issue is a task."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest
from measuring import STATES
from placebo import respaced

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.analyzers.per_file import fold_of
from agentdebt.code.analyzers.states import files_on, measure_states
from agentdebt.code.analyzers.syntax.files import Syntax
from agentdebt.code.languages.choice import record
from agentdebt.code.sources import Sources
from agentdebt.core.git.clone import create_store
from agentdebt.core.runtime.bundled import WORKFLOW
from agentdebt.replay.chains.account import account_of
from agentdebt.replay.chains.carrier import Carrier
from agentdebt.replay.chains.landings import find_steps, production_changes
from agentdebt.replay.chains.line_fates import Placed, line_fates
from agentdebt.replay.chains.measuring import history_rows, routes_to
from agentdebt.replay.tasks.config import Releases
from agentdebt.replay.tasks.releases import classify_tags, releases_among

CLONES = os.environ.get("AGENTDEBT_CLONES")
pytestmark = pytest.mark.skipif(not CLONES, reason="needs AGENTDEBT_CLONES")

NAMING = {"commons-lang": r"LANG-\d+", "pytest": r"(?i)\b(fix(es)?|closes?) #\d+"}


@pytest.fixture(scope="module", params=NAMING)
def project(request, tmp_path_factory):
    clone, folder = Path(CLONES, request.param), tmp_path_factory.mktemp("history")
    with create_store(clone, folder / "store.git") as store:
        record(store, None)
        sources, tasks = Sources(store), []
        releases = releases_among(classify_tags(store, None, Releases()))
        releases = [own for own in releases if own["date"].year <= 2021]
        for fix in store.log():
            is_named = re.search(NAMING[request.param], fix.message)
            if is_named and len(fix.parents) == 1 and 2016 <= fix.date.year <= 2020:
                base = store.commit(fix.parents[0])
                task = {"issue": fix.id, "base": base.id, "base_tree": base.tree, "release": None}
                if production_changes(sources, base.tree, fix.tree):
                    tasks.append(task | {"human_tree": fix.tree, "excluded": None})
        yield sources, find_steps(sources, tasks, releases), tasks, releases


def carried(project, patched, policy="file_wins"):
    sources, steps, tasks, releases = project
    offers = {t["issue"]: production_changes(sources, t["base_tree"], patched(t)) for t in tasks}
    rows = account_of(Carrier(sources, steps), tasks, releases, offers, policy).releases
    last = max(rows, key=lambda row: row["position"])
    print(len(tasks), "tasks,", len(rows), "releases:", last | {"placed": len(last["placed"])})
    # pytest merges whole branches, on which many a fix has been changed again.
    assert len(last["placed"]) > len(tasks) / 2 > 100
    return rows


def test_the_human_as_the_model_reproduces_every_real_release(project):
    rows = carried(project, lambda task: task["human_tree"])
    assert [row["tree"] for row in rows] == [row["human_tree"] for row in rows]


@pytest.mark.parametrize("policy", ["file_wins", "hunk_wins", "fix_wins"])
def test_a_placebo_changes_no_metric_of_a_real_release(project, policy, tmp_path):
    sources = project[0]
    rows = carried(project, lambda task: respaced(sources, task), policy)
    assert max(row["lines_left"] for row in rows) > 100
    routes, language = routes_to(sources, rows), sources.language
    blobs = [file.blob for file in files_on(routes)]
    facts = facts_of(blobs, Syntax(language), sources.store, sources.store.path.parent / "facts")
    folds = {name: fold_of(name, WORKFLOW / "resources/metrics.csv", language) for name in STATES}
    measured = measure_states(routes, folds, facts, sources).values()
    values = [row for own in measured for row in history_rows(rows, own)]
    assert len(values) > 500
    moved = [row for row in values if row["after"] != pytest.approx(row["before"], rel=1e-9)]
    assert not [(row["release"], row["metric"], row["before"], row["after"]) for row in moved]


def fates(project, patched):
    """Each side's rows of `line_fates`, if every task's patch were placed."""
    sources, steps, tasks, releases = project
    placed = [Placed("synthetic", "carried", t["issue"], t["base_tree"], patched(t)) for t in tasks]
    sides = {"human": Counter(), "model": Counter()}
    for row in line_fates(sources, steps, tasks, releases, placed):
        sides[row["side"]][row["issue"], row["fate"], row["days"]] += row["lines"]
    return sides


def test_a_placebos_real_lines_are_rewritten_when_the_humans_are(project):
    sides = fates(project, lambda task: respaced(project[0], task))
    assert sides["human"].total() > 1000
    assert sides["model"] == sides["human"]


def test_the_lines_that_are_left_are_those_that_git_blames_on_the_fix(project):
    """Git blames whole commits, so this takes the fixes that are a commit of the last line."""
    sources, steps, _, releases = project
    store, last = sources.store, releases[-1]
    line = set(store.git("rev-list", "--first-parent", last["commit"]).decode().split())
    whole = line & {step.issue for step in steps if step.issue == step.commit}
    blamed = Counter()
    for file in (own for own in sources.of(last["tree"]) if own.role == "production"):
        options = "-w", "--first-parent", "--line-porcelain"
        said = store.git("blame", *options, last["commit"], "--", file.path)
        for commit, text in re.findall(rb"(?ms)^([0-9a-f]{40}) .*?^\t([^\n]*)", said):
            blamed[commit.decode()] += bool(text.strip()) and commit.decode() in whole
    left = Counter()
    for (issue, fate, _), lines in fates(project, lambda t: t["human_tree"])["human"].items():
        left[issue] += lines * (fate == "present" and issue in whole)
    print(len(whole), "fixes:", left.total(), "lines are left, and git has", blamed.total())
    assert left.total() > 100
    assert +left == +blamed
