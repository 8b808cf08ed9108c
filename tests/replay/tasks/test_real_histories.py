"""Opt-in: mining nine real histories, against the fixes that Defects4J records."""

import os
import re
from pathlib import Path

import pandas as pd
import pytest
import yaml
from studies import read_lines, run

from agentdebt.core.git.store import Store
from agentdebt.replay.tables.stages import ENTITIES, LINKS, TAGS, TASKS

CLONES, DATA = os.environ.get("AGENTDEBT_CLONES"), os.environ.get("AGENTDEBT_DATA")
pytestmark = pytest.mark.skipif(
    not (CLONES and DATA), reason="needs AGENTDEBT_CLONES and AGENTDEBT_DATA"
)


def truth(name):
    return pd.read_csv(Path(DATA, f"truth/{name}.csv"), dtype=str).rename(
        columns={"key": "issue", "d4j_fixed": "commit", "fix_commit": "commit"}
    )


@pytest.fixture(scope="module")
def files():
    return {file.stem: file.resolve() for file in sorted(Path(DATA).glob("issues/*.jsonl"))}


@pytest.fixture(scope="module")
def fixes(files):
    keys = [(name, row["key"]) for name, file in files.items() for row in read_lines(file)]
    known = truth("defects4j_bugs").merge(pd.DataFrame(keys, columns=["project", "issue"]))
    return known[known["known_problem"].isna()]


@pytest.fixture(scope="module")
def mined(files, tmp_path_factory):
    folder = tmp_path_factory.mktemp("histories")
    projects = {
        name: {"repository": str(Path(CLONES, name).resolve()), "issues": {"file": str(file)}}
        for name, file in files.items()
    }
    (folder / "study.yaml").write_text(yaml.safe_dump({"projects": projects}))
    run(folder, "study.yaml", "--until", "patches")
    return folder / "results"


def gather(table, results):
    return table.gather(results.glob(re.sub(r"{\w+}", "*", table.path)))


def test_known_fixes_are_linked(mined, fixes):
    found = fixes.merge(gather(LINKS, mined))
    print(f"\n{len(found)} of {len(fixes)} fixes are linked")
    assert len(fixes) == 393
    assert len(found) >= 0.98 * len(fixes)


@pytest.mark.parametrize(("on_jira", "published"), [(True, 0.58), (False, 0.73)])
def test_precision_beats_the_bare_patterns(mined, fixes, on_jira, published):
    """Every link that is not Defects4J's one commit counts as wrong."""
    fixes = fixes[fixes["project"].str.startswith("commons") == on_jira]
    right = set(zip(fixes["issue"], fixes["commit"], strict=True))
    links = gather(LINKS, mined).merge(fixes[["project", "issue"]].drop_duplicates())
    ours, bare = set(zip(links["issue"], links["commit"], strict=True)), set()
    for project, own in fixes.groupby("project"):
        keys = {spelt: key for key in own["issue"] for spelt in (key, key.split("-")[-1])}
        for commit in Store(mined / f"projects/{project}/store.git").log():
            if commit.date.year < 2021:
                found = re.findall(r"[A-Z]{2,}-\d+|(?<=#)\d+|\d{4,}", commit.message)
                bare |= {(keys[word], commit.id) for word in found if word in keys}
    print(f"\nours {len(ours & right)}/{len(ours)}, bare {len(bare & right)}/{len(bare)}")
    assert len(ours & right) / len(ours) > max(published, len(bare & right) / len(bare))


def test_no_link_comes_from_a_git_svn_id(mined):
    for link in gather(LINKS, mined).itertuples():
        message = Store(mined / f"projects/{link.project}/store.git").commit(link.commit).message
        assert link.issue.split("-")[-1] in message.partition("git-svn-id")[0]


@pytest.fixture(scope="module")
def one_commit(mined):
    tasks = gather(TASKS, mined)
    tasks = tasks[tasks["commits"].str.len() == 1]
    return tasks.assign(commit=tasks["commits"].str[0])[["project", "issue", "commit"]]


def share_touched(known, touched):
    missed = sorted(known - touched)
    print(f"\n{len(known) - len(missed)} of {len(known)} are touched", *missed, sep="\n")
    assert len(known) > 100
    return 1 - len(missed) / len(known)


def test_known_classes_are_touched(mined, fixes, one_commit):
    known = {
        (fix.project, fix.issue, re.sub(r"(?<=\.)(\w+)\$.*", r"\1", name))  # not $Gson$Types
        for fix in fixes.merge(one_commit).itertuples()
        for name in fix.modified_classes.split(";")
    }
    touched = {
        (row.project, row.issue, f"{row.package}.{Path(row.path).stem}")
        for row in gather(ENTITIES, mined).query("level == 'class'").itertuples()
    }
    assert share_touched(known, touched) >= 0.98


def test_known_methods_are_touched(mined, one_commit):
    known = set()
    for fix in truth("buggy_methods").merge(one_commit).itertuples():
        owner, _, method = fix.signature.split("(")[0].replace("$", ".").rpartition(".")
        known.add((fix.issue, f"{owner}#{'<init>' if owner.endswith(f'.{method}') else method}"))
    entities = gather(ENTITIES, mined)
    assert (
        share_touched(known, set(zip(entities["issue"], entities["entity"], strict=True))) >= 0.98
    )


def test_every_minor_version_of_commons_lang_before_2021_is_one_release(mined):
    tags = gather(TAGS, mined).query("project == 'commons-lang'").dropna(subset="position")
    versions = [".".join(re.findall(r"\d+", tag)) for tag in tags.sort_values("position")["tag"]]
    assert versions == ["1.0", *(f"2.{n}" for n in range(7)), *(f"3.{n}" for n in range(12))]
