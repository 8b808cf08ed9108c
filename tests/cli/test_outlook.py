"""What `agentdebt plan` says that a synthetic study could decide, against simulated studies."""

import re

import numpy as np
import pytest
from repositories import Repository
from scripted_studies import MAIN, agentdebt, java, write_project, write_study
from studies import write_lines

from agentdebt.core.stats.answer import bounded_mean
from agentdebt.core.stats.arms import Units

QUOTED = """        int subtotal = Integer.parseInt(System.getProperty("subtotal"));
        int discount = Integer.parseInt(System.getProperty("discount"));
        int shipping = Integer.parseInt(System.getProperty("shipping"));
        return subtotal - discount + shipping;
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Of 25 issues, three have a fix that changes only a comment, and two quote theirs."""
    folder = tmp_path_factory.mktemp("outlook")
    clone, file = Repository(folder / "clone"), f"{MAIN}/A.java"
    base = clone.commit({file: java("A")})
    kinds = [
        (20, java("A", 2), "It is wrong."),
        (3, f"// Counts.\n{java('A')}", "It is unclear."),
        (2, java("A").replace("        return 1;\n", QUOTED), f"Do this:\n{QUOTED}"),
    ]
    rows = []
    for count, source, body in kinds:
        patch = clone.git("diff", base, clone.variant({file: source}))
        rows += [{"base_commit": base, "patch": patch, "title": "Mend", "body": body}] * count
    numbered = [row | {"instance_id": f"t-{at}"} for at, row in enumerate(rows)]
    write_lines(folder / "issues.jsonl", numbered)
    return folder


def plan(folder, projects, *options):
    study = write_study(folder, {}, projects, cutoff=None)
    return agentdebt(folder, "plan", study, *options).partition("What the study could decide")[2]


def found(difference, projects, each, spread):
    """The share of simulated studies that find the difference."""
    random, codes = np.random.default_rng(0), np.repeat(range(projects), each)
    leanings = random.normal(0, 0.2 * spread * (projects >= 6), (600, projects))
    studies = random.normal(difference + leanings[:, codes], spread)
    return np.mean([bounded_mean(Units(own, codes), 0.05).low > 0 for own in studies])


def test_one_project_is_told_what_it_could_find_and_how_many_tasks_would_find_less(folder):
    said = plan(folder, ["p"])
    assert "\np 25 22 20\n" in said
    assert "If 50% of a model's patches apply (--passing), its answer rests on 10, in 1 " in said
    assert "no answer could be `less`" in said
    assert re.search("these projects alone.* 5 more projects", said)
    assert not re.search(r"H0\d|alpha|\b[npq] ?[=<]|[^\x00-\x7f]", said.partition("(--passing)")[2])
    smallest = float(re.search(r"mean difference of (\d+)% of", said)[1]) / 100
    assert 0.7 < found(smallest, 1, 10, 2) < 0.92
    smaller = re.findall(r"To find (\d+)%, it takes about ([\d,]+) more tasks", said)
    assert [difference for difference, _ in smaller] == ["100", "50", "20"]
    for difference, more in smaller:
        pairs = round((25 + int(more.replace(",", ""))) * 10 / 25)
        assert found(int(difference) / 100, 1, pairs, 2) == pytest.approx(0.8, abs=0.07)


def test_too_few_tasks_are_told_what_they_lack(folder):
    said = plan(folder, ["p"], "--passing", "0.1")
    # Two of 25 tasks count, so six take 75.
    assert "An answer needs 6 tasks, so it would be undecided. With 50 more tasks" in said


def test_six_projects_are_told_how_many_projects_would_find_less(folder):
    said = plan(folder, "pqrstu", "--passing", "1", "--spread", "3")
    assert "\n(all) 150 132 120\n" in said
    assert "It would speak of projects like these." in said
    difference, more = re.search(r"To find (\d+)%, .* (\d+) more projects", said).groups()
    assert found(int(difference) / 100, 6 + int(more), 20, 3) == pytest.approx(0.8, abs=0.08)


def test_a_study_in_which_no_task_counts_says_so(folder):
    rows = (folder / "issues.jsonl").read_text().splitlines(keepends=True)
    (folder / "few.jsonl").write_text("".join(rows[20:]))
    projects = "projects={few: {repository: clone, issues: {file: few.jsonl}}}"
    said = plan(folder, [], "--config", projects)
    assert "\nfew 5 2 0\n" in said
    assert "No task can enter an answer" in said


def test_a_study_without_tasks_is_told_why_and_plans_no_further(repository, tmp_path):
    write_project(repository, ["One"])
    said = agentdebt(tmp_path, "plan", write_study(tmp_path, {}, cutoff="1999-01-01"))
    assert "Fixes from 1999-01-01 on are left out. `cutoff: null` keeps them." in said
    assert said.endswith("No issue becomes a task, so a run would compare nothing.\n")


def test_a_freeze_after_a_plan_knows_of_no_results(folder):
    plan(folder, ["p"])
    assert (folder / "results/projects/p/patches/human.parquet").exists()
    assert "earlier run" not in agentdebt(folder, "freeze", "study.yaml")
    (folder / "study.frozen.json").unlink()


@pytest.mark.parametrize(
    "option", ["--passing=0", "--passing=50", "--passing=nan", "--spread=0", "--spread=inf"]
)
def test_an_impossible_assumption_is_refused(folder, option):
    said = agentdebt(folder, "plan", "study.yaml", option, status=1)
    assert f"{option.partition('=')[0]} takes a" in said
