"""Repositories as they come, against a plain twin."""

import pandas as pd
import pytest
import yaml
from histories import issues
from measuring import keyed, measure, metrics_of
from repositories import Repository
from shops import (
    CART,
    FIXED,
    GENERATED,
    MAIN,
    ODD_FOLDER,
    TILL,
    generated,
    nested,
    pull_requests,
    shop,
    submodule,
)
from studies import run, table, write_lines

from agentdebt.code.diffs.patches import measure_added
from agentdebt.core.git.apply import apply_patch, exact_patch
from agentdebt.core.git.limits import MB
from agentdebt.core.git.revisions import open_range
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.patches.patches import Attempt, assess
from agentdebt.replay.patches.reading import as_patch
from agentdebt.replay.tasks.commits import describe_commits
from agentdebt.replay.tasks.links import find_links
from agentdebt.replay.tasks.tasks import build_tasks


def numbers(repository):
    """All that Replay and Field make of the fix, but for paths and ids."""

    def plain(rows):
        named = "commit", "base", "tree", "path", "root", "main_file"
        own = ({k: v for k, v in row.items() if k not in named} for row in rows)
        return sorted((row for row in own if row.get("level") != "package"), key=str)

    sources, reported = repository.sources(), issues("SHOP-1")
    with sources.store as store:
        (task,) = build_tasks(sources, reported, find_links(sources, reported), [], None)
        pair = task["base"], task["human_tree"]
        tree = apply_patch(store, task["base_tree"], b"".join(exact_patch(store, *pair))).tree
        found = assess(sources, [(task, Attempt(tree))], beside_human=True)
        added = measure_added(
            sources, as_patch(sources, "m", task, found.patches[0]), metrics_of("diff")
        )
        tables = {"patches": found.patches, "entities": found.entities, "diff": added.metrics}
        commits = describe_commits(store, [task])
        tables["commits"] = [row | {"files": len(row["files"])} for row in commits]
        for name in ("syntax", "architecture"):
            measured = measure(sources, [pair], repository.path.parent / "cache", name)
            tables |= {f"{name} {kind}": rows for kind, rows in measured.items()}
    tables["field"] = pull_requests(repository.path)
    return {name: plain(rows) for name, rows in tables.items()}


@pytest.fixture(scope="module")
def twin(tmp_path_factory):
    return numbers(shop(Repository(tmp_path_factory.mktemp("twin") / "clone")))


def test_the_twins_numbers(twin):
    assert [row["entity"] for row in twin["entities"]] == ["shop.Cart", "shop.Cart#total"]
    assert twin["patches"][0].items() >= {"changed_lines": 2, "similarity": 1}.items()
    row = keyed(twin["syntax metrics"])[0, "all", "cyclomatic"]
    assert (row["before"], row["after"]) == (2, 3)
    expected = {"additions": 2, "path_traversal": 1, "churn": 1, "survival": 0.5}
    assert twin["field"][0].items() >= expected.items()


def with_links_and_a_submodule(repository):
    (repository.path / MAIN).mkdir(parents=True)
    for name, target in (("Alias", "Cart.java"), ("Gone", "nowhere"), ("Loop", "Loop.java")):
        (repository.path / MAIN / f"{name}.java").symlink_to(target)
    submodule(repository, f"{MAIN}/Library.java", "1")
    return shop(repository, more={f"{MAIN}/Folder.java/README": "class A {}"})


def with_a_replaced_root(repository):
    repository.commit({f"{MAIN}/Cart.java": "class A {}", f"{MAIN}/Till.java": ""}, "SHOP-1 (#9)")
    shop(repository).git("replace", "--graft", "HEAD~3")
    return repository


def with_sha256(repository):
    (repository.path / ".git").rename(repository.path.with_name("unused"))
    repository.git("init", "--object-format=sha256")
    return shop(repository)


def with_attributes(repository):
    shop(repository, more={".gitattributes": "*.java binary export-ignore\n"})
    (repository.path / ".git/info/attributes").write_text("* -diff\n")
    return repository


ODDITIES = {
    "paths": lambda own: shop(own, f"{ODD_FOLDER}\t\n/{MAIN}"),
    "crlf": lambda own: shop(own, encode=lambda text: text.replace("\n", "\r\n").encode()),
    "latin-1": lambda own: shop(own, encode=lambda text: text.encode("latin-1")),
    "byte order mark": lambda own: shop(own, encode=lambda text: text.encode("utf-8-sig")),
    "links": with_links_and_a_submodule,
    "past the limits": lambda own: shop(
        own, more={GENERATED: generated(3 * MB), f"{MAIN}/Deep.java": nested(6000)}
    ),
    "replaced": with_a_replaced_root,
    "sha256": with_sha256,
    "attributes": with_attributes,
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_an_oddity_changes_no_number(repository, twin, oddity):
    assert numbers(ODDITIES[oddity](repository)) == twin


SETTINGS = """
[core]\nquotepath = false\nautocrlf = true\nabbrev = 5
[diff]\nnoprefix = true\nsuppressBlankEmpty = true\nexternal = true\nrenames = false
[log]\nshowSignature = true\nshowRoot = false
[color]\nui = always
[i18n]\nlogOutputEncoding = UTF-16
"""


def test_the_users_settings_and_variables_change_no_number(repository, twin, tmp_path, monkeypatch):
    shop(repository)
    (tmp_path / "settings").write_text(SETTINGS)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "settings"))
    for name in ("LITERAL_PATHSPECS", "EXTERNAL_DIFF", "NAMESPACE", "COMMON_DIR", "INDEX_FILE"):
        monkeypatch.setenv(f"GIT_{name}", "true")
    assert numbers(repository) == twin


def test_a_range_is_read_whatever_its_clones_settings_and_attributes(repository):
    with_attributes(repository)
    with (repository.path / ".git/config").open("a") as settings:
        settings.write(SETTINGS)
    with open_range(repository.path / "src", "HEAD~3..HEAD~2") as (store, fork, head, messages):
        (diff,) = store.file_diffs(fork, head)
    assert [line.number for line in diff.lines if line.kind == "added"] == [9, 10]
    assert messages == ["SHOP-1: check the total (#1)\n"]


@pytest.mark.parametrize(
    ("option", "cause"), [("--depth=3", "shallow"), ("--filter=tree:0", "partial")]
)
def test_field_refuses_a_clone_that_lacks_history(repository, tmp_path, option, cause):
    shop(repository).git("config", "uploadpack.allowFilter", "true")
    repository.git("clone", "--bare", option, repository.path.as_uri(), str(tmp_path / "cut"))
    with pytest.raises(UserError, match=f"is a {cause} clone"):
        pull_requests(tmp_path / "cut")


def test_a_grafted_root_is_no_fix_and_no_pull_request(repository):
    shop(repository).git("replace", "--graft", "HEAD~2")
    sources, reported = repository.sources(), issues("SHOP-1")
    (task,) = build_tasks(sources, reported, find_links(sources, reported), [], None)
    assert task["excluded"] == "no_parent"
    assert pull_requests(repository.path) == []


def test_later_commits_to_a_submodule_are_churn(repository):
    repository.commit({})
    for digit, message in (("1", "Add a library (#1)"), ("2", "Update"), ("3", "Revert it")):
        submodule(repository, "library", digit)
        repository.commit({}, message)
    repository.date = "2020-01-01T12:00:00Z"
    repository.commit({})
    (row,) = pull_requests(repository.path)
    assert (row["main_file"], row["churn"], row["revert_marked"]) == ("library", 2, True)


def test_each_module_that_declares_a_class_is_measured(repository, tmp_path):
    files = {"Cart": CART, "Till": TILL}.items()
    base = repository.commit({f"{m}/{MAIN}/{n}.java": text for m in "ab" for n, text in files})
    pair = base, repository.variant({f"b/{MAIN}/Cart.java": FIXED})
    for name, metric, expected in (
        ("syntax", "cyclomatic", (4, 5)),
        ("architecture", "max_fan_in", (1, 1)),
    ):
        row = keyed(measure(repository.sources(), [pair], tmp_path, name)["metrics"])[
            0, "all", metric
        ]
        assert (row["before"], row["after"]) == expected


def test_a_repository_without_java_has_no_task_but_has_pull_requests(repository):
    repository.commit({"a.py": "x = 1\n"})
    repository.commit({"a.py": "x = eval(y)\n"}, "SHOP-1: evaluate (#1)")
    sources, reported = repository.sources(), issues("SHOP-1")
    (task,) = build_tasks(sources, reported, find_links(sources, reported), [], None)
    assert task["excluded"] == "no_java_change"
    assert pull_requests(repository.path)[0]["code_injection"] == 1


def test_a_study_of_all_oddities_together(tmp_path, twin):
    """It has no tag either."""
    odd = Repository(tmp_path / "odd clone é")
    (odd.path / MAIN).mkdir(parents=True)
    (odd.path / MAIN / "Alias.java").symlink_to("nowhere")
    submodule(odd, "library", "1")
    more = {GENERATED: generated(8 * MB), f"{MAIN}/Deep.java": nested(6000)}
    more |= {f"other/{MAIN}/Deep.java": nested(3000), f"other/{MAIN}/Till.java": TILL}
    shop(odd, f"{ODD_FOLDER}/{MAIN}", lambda t: t.replace("\n", "\r\n").encode("latin-1"), more)
    write_lines(tmp_path / "issues.jsonl", [{"key": "SHOP-1", "title": "The cart's total"}])
    # JSON cannot hold Latin-1's bytes, and a binary patch needs none.
    patch = odd.git("-c", "diff.default.binary=true", "diff", "--binary", "HEAD~3", "HEAD~2")
    write_lines(tmp_path / "copy.jsonl", [{"instance_id": "SHOP-1", "model_patch": patch}])
    study = {
        "projects": {"odd": {"repository": odd.path.name, "issues": {"file": "issues.jsonl"}}},
        "models": {"copy": {"agent": "recorded", "predictions": "copy.jsonl"}},
        "analyzers": ["syntax", "architecture", "pmd", "diff"],
        "verify": False,
    }
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study))
    run(tmp_path, "study.yaml", "results/tables/localization.csv", "results/tables/dropped.csv")

    def of_copy(name):
        return pd.read_parquet(tmp_path / f"results/projects/odd/{name}/copy.parquet")

    def changes(rows):
        chosen = rows[rows["metric"].isin(["cyclomatic", "code_lines", "cbo", "debt_markers"])]
        return chosen.set_index(["scope", "metric"]).eval("after - before").to_dict()

    assert set(table(tmp_path, "localization", model="copy")["f1"]) == {1}
    assert table(tmp_path, "dropped", reason="unreleased")["issue"].item() == "SHOP-1"
    for analyzer in ("syntax", "architecture", "pmd"):
        rows = table(tmp_path, "dropped", reason="not_measured", analyzer=analyzer)
        assert sorted(rows["detail"]) == ["too_deep", "too_large"]
    for analyzer, plain in (("syntax", "syntax metrics"), ("diff", "diff")):
        assert changes(of_copy(f"metrics/{analyzer}")) == changes(pd.DataFrame(twin[plain])) != {}
    findings = of_copy("findings/pmd")[["change", "rule", "line", "entity"]]
    assert findings.to_numpy().tolist() == [
        ["introduced", "UnusedLocalVariable", 9, "shop.Cart#total"]
    ]
