"""Which tags are releases."""

from datetime import date

import pytest

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tasks.config import Releases
from agentdebt.replay.tasks.releases import classify_tags, releases_among, warn_without_releases


def releases(repository, **settings):
    tags = classify_tags(repository.store(), None, Releases(**settings))
    return [tag["tag"] for tag in releases_among(tags)]


def tag_in_turn(repository, *tags):
    for tag in tags:
        repository.git("tag", tag, repository.commit({"file": tag}))


def test_releases_are_the_first_final_tag_of_each_minor_in_version_order(repository):
    for tag in ["LANG_1_0", "lang3-1.2.1", "lang3-1.2.2", "rel/x-1.9", "v1.10.0.Final", "nightly"]:
        repository.commit({"file": tag})
        repository.git("tag", tag)
    repository.git("tag", "v1.3-RC1")
    repository.git("tag", "x-1.9.0")
    repository.git("tag", "-a", "-m", "inner", "inner")
    repository.git("tag", "-a", "-m", "a tag of a tag", "v2.0", "inner")
    repository.git("tag", "v2.1", repository.tree())
    repository.git("switch", "--orphan", "imported")
    repository.git("tag", "v0.1", repository.commit({"old": "x"}))
    repository.git("switch", "main")
    repository.date = "2021-01-01T00:00:00Z"
    repository.git("tag", "v3.0", repository.commit({}))
    tags = classify_tags(repository.store(), date(2021, 1, 1), Releases())
    assert [tag["tag"] for tag in releases_among(tags)] == [
        *("LANG_1_0", "lang3-1.2.1", "rel/x-1.9", "v1.10.0.Final", "v2.0")
    ]
    assert {tag["tag"]: tag["excluded"] for tag in tags if "excluded" in tag} == {
        "lang3-1.2.2": "patch_release",
        "x-1.9.0": "duplicate_version",
        "v1.3-RC1": "not_final",
        "nightly": "no_version",
        "inner": "no_version",
        "v2.1": "not_a_commit",
        "v0.1": "unrelated_history",
        "v3.0": "after_cutoff",
    }


def test_tag_styles(repository, warnings):
    finals = [
        "CLI_1_0",
        "1_1",
        "1.2",
        "gson-parent-1.3",
        "rel/commons-io-1.4.0",
        "MATH3_1_5",
        "n1.6",
    ]
    others = ["CLI_1_7_BETA_1", "x-1.7.0.pr1", "1.7beta2", "x-1.7-RC1", "1.7.0b", "tmp_2012-03-01"]
    tag_in_turn(repository, *finals, *others, "LANG_1_7_COPY", "pre-2.0", "RC_2_1", "x_03_2009")
    assert releases(repository) == finals
    assert not warnings()


def test_an_ending_need_not_mean_that_a_version_is_unfinished(repository):
    finals = ["x-0.1.0-incubating", "x-0.2.3.v20201020", "x-0.3.0+build.5", "x-0.4-jre"]
    finals += ["x-0.5.0.201806131550-r", "x-0.6.0.Final-incubating"]
    others = ["x-0.7-incubating-RC1", "x-0.7-M1-incubating", "x-0.7-rc1+5", "x-0.7.0.RC0"]
    tag_in_turn(repository, *finals, *others)
    assert releases(repository) == finals


def test_of_the_jdks_builds_only_the_one_that_shipped_is_final(repository):
    tag_in_turn(repository, "jdk-9+9", "jdk-9+181", "jdk-10.0.1+2", "jdk-10.0.1+10")
    assert releases(repository) == ["jdk-9+181", "jdk-10.0.1+10"]
    tag_in_turn(repository, "jdk-11+28", "jdk-11-ga", "jdk-12+3")
    assert releases(repository) == ["jdk-9+181", "jdk-10.0.1+10", "jdk-11-ga"]


def test_a_release_that_contains_the_next_of_its_own_series_is_named(repository, warnings):
    tag_in_turn(repository, "v1.1", "v1.0")
    assert releases(repository) == ["v1.0", "v1.1"]
    assert "v1.0 is newer than the next" in warnings()[0]


@pytest.mark.parametrize(
    ("tags", "said"),
    [
        ([], ["its clone has no tags"]),
        (["20240303", "20250517", "v1.0-RC1"], ["such as 20250517 are left out as `no_version`"]),
        (["20240303", "v1.0"], []),
    ],
)
def test_a_project_without_releases_is_told_why(repository, warnings, tags, said):
    repository.commit({"file": "first"})
    tag_in_turn(repository, *tags)
    warn_without_releases("p", classify_tags(repository.store(), None, Releases()))
    assert all(part in whole for part, whole in zip(said, warnings(), strict=True))


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, ["v1.0", "v1.1"]),
        ({"patch": True}, ["v1.0", "v1.0.1", "v1.1"]),
        ({"pattern": "v.*"}, ["v1.0", "v1.1"]),
        ({"pattern": r"r(\d+)"}, ["r9", "r10"]),
        ({"pattern": r"v(1\.\d)(?:-rc1)?"}, ["v1.0", "v1.1", "v1.2-rc1"]),
        ({"tags": ["r9", "v1.0.1", "v1.2-rc1"]}, ["r9", "v1.0.1", "v1.2-rc1"]),
    ],
)
def test_settings(repository, warnings, settings, expected):
    tag_in_turn(repository, "r9", "v1.0", "v1.0.1", "r10", "v1.1", "tool-0.1", "v1.2-rc1")
    assert releases(repository, **settings) == expected
    assert not warnings()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"tags": ["v1.0", "v2"]}, "names v2, which"), ({"pattern": "1.0"}, "such as v1.0")],
)
def test_settings_that_find_no_tag_are_refused(repository, settings, message):
    tag_in_turn(repository, "v1.0")
    with pytest.raises(UserError, match=message):
        releases(repository, **settings)


def test_releases_from_squads_table(repository, tmp_path):
    tag_in_turn(repository, "v1.0", "rel/1.1", "v1.2-rc1", "v1.2", "v1.3")
    untagged = repository.commit({})
    rows = [("a#b", tag, "") for tag in ("rel#1.1", "v1.0", "v1.2-rc1")]
    rows += [("a#other", "v1.3", ""), ("a#b", "v1.4", untagged)]
    file = tmp_path / "release_data.csv"
    file.write_text(
        "id,project_name,key,id_json,tag_name,sha,url,created_at,date\n"
        + "".join(f"1,{name},k,,{tag},{sha},,,2001-01-01T00:00:00Z\n" for name, tag, sha in rows)
    )
    assert releases(repository, file=file, repo="A/b") == ["v1.0", "rel/1.1", "v1.4"]
    with pytest.raises(UserError, match="no row has the `project_name` a/c"):
        releases(repository, file=file, repo="a/c")
    file.write_text("tag_name,sha\nv1.0,\n")
    with pytest.raises(UserError, match="no column `project_name`"):
        releases(repository, file=file, repo="a/b")
