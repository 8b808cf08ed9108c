"""Git objects, tables and settings from an archive, which may be made to do harm."""

import pytest
import yaml

from agentdebt.archive.analyzers import taken_analyzers
from agentdebt.archive.history import write_history
from agentdebt.archive.objects import Needs, needed_objects, write_pack
from agentdebt.archive.restore import restore_store, restore_table
from agentdebt.archive.study_files import read_archived
from agentdebt.code.analyzers.architecture.cochange import CoChanges
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.chains import STEPS
from agentdebt.replay.tables.stages import TAGS, TASKS
from agentdebt.study.schema import Study

PROJECTS = {"p": {"repository": "withheld", "issues": {"file": "withheld"}}}


def restored(store, commits, tmp_path, more=()):
    releases = [{"commit": commit, "tree": store.commit(commit).tree} for commit in commits]
    trees, blobs = needed_objects(store, Needs([], releases, [], [], ancestors=True))
    (tmp_path / "git").mkdir()
    write_history(store, commits, True, tmp_path / "git/p.csv")
    write_pack(store, trees | blobs | dict.fromkeys(more, b""), tmp_path / "git/p.pack")
    restore_store(tmp_path, "p", tmp_path / "restored.git")
    return Store(tmp_path / "restored.git")


def test_the_rebuilt_history_has_the_same_ids_and_co_change(repository, tmp_path):
    def together(names, text):
        return repository.commit({f"{name}.java": text for name in names})

    first = together("ABC", "1")
    repository.git("switch", "--create", "side")
    side = together("AB", "2")
    repository.git("switch", "main")
    together("CD", "3")
    main = together("CD", "4")
    repository.git("merge", "side", "--message", "Merge")
    merged = repository.git("rev-parse", "HEAD").strip()
    head = together("AC", "5")
    store = restored(repository.store(), [first, side, main, merged], tmp_path)
    assert store.commit("HEAD").id == head
    history, ab, cd = CoChanges(store, (".java",)), ("A.java", "B.java"), ("C.java", "D.java")
    for end, pairs in ((merged, {ab, cd}), (side, {ab}), (main, {cd}), (first, set())):
        history.end = end
        assert {(a, b) for a, own in history.partners().items() for b in own if a < b} == pairs


def literal_tree(store, entries):
    content = b"".join(b"%s %s\0%s" % (m, n, bytes.fromhex(id_.decode())) for m, n, id_ in entries)
    return store.git("hash-object", "-w", "-ttree", "--literally", "--stdin", stdin=content).strip()


@pytest.mark.parametrize("name", [b"..", b"/outside/A.java", b"a/../../A.java"])
def test_a_tree_with_a_path_that_leaves_it(repository, tmp_path, name):
    commit, store = repository.commit({"A.java": ""}), repository.store()
    tree = literal_tree(store, [(b"40000", name, repository.tree().encode())])
    with pytest.raises(UserError, match="has a path that leaves it"):
        restored(store, [commit], tmp_path, [tree])


def test_trees_that_multiply(repository, tmp_path):
    commit, store = repository.commit({"A.java": ""}), repository.store()
    trees = [repository.tree().encode()]
    for _ in range(8):
        trees.append(literal_tree(store, [(b"40000", b"%d" % n, trees[-1]) for n in range(10)]))
    with pytest.raises(UserError, match="more than 5,000,000 paths"):
        restored(store, [commit], tmp_path, trees)


def test_a_list_of_commits_that_is_none(tmp_path):
    (tmp_path / "git").mkdir()
    (tmp_path / "git/p.csv").write_text(f"commit\nref: ../../x,{'a' * 40},1,,head\n")
    with pytest.raises(UserError, match="not a list of commits"):
        restore_store(tmp_path, "p", tmp_path / "restored.git")


@pytest.mark.parametrize(
    ("written", "read", "row", "problem"),
    [
        (TASKS, TASKS, {"issue": "t", "base": "--output=x"}, "not the id of a git object"),
        (TAGS, TAGS, {"tag": "1", "tree": "--output=x"}, "not the id of a git object"),
        (STEPS, STEPS, {"edits": [{"blob": "--output=x"}]}, "not the id of a git object"),
        (TASKS, TASKS, {"issue": "../../x"}, "not the name of an issue"),
        (TAGS, TASKS, {"tag": "1"}, "columns are not those"),
    ],
)
def test_a_table_that_would_steer_git_or_name_a_path(tmp_path, written, read, row, problem):
    written.write([row], tmp_path / "given.parquet")
    with pytest.raises(UserError, match=problem):
        restore_table(read, tmp_path / "given.parquet", tmp_path / "copy.parquet")
    assert not (tmp_path / "copy.parquet").exists()


@pytest.mark.parametrize(
    "content",
    [
        yaml.safe_dump({"projects": {"../p": PROJECTS["p"]}}),
        yaml.safe_dump({"projects": PROJECTS, "audit": {"raters": ["../a", "b"]}}),
        yaml.safe_dump({"projects": PROJECTS, "__use_yte__": True}),
        "projects: !!python/object/apply:os.getcwd []",
        "projects: &a {p: *a}",
    ],
)
def test_a_study_file_that_is_refused(tmp_path, content):
    (tmp_path / "study.yaml").write_text(content)
    with pytest.raises(UserError, match="is no study file"):
        read_archived(tmp_path)


@pytest.mark.parametrize(
    ("rule", "is_run"),
    [
        ('<rule ref="rulesets/java/quickstart.xml"/>', True),
        ('<rule ref="category/java/design.xml/NcssCount"><priority>1</priority></rule>', True),
        ('<rule ref="http://127.0.0.1:1/rules.xml"/>', False),
        ('<rule ref="category/java/../../../x.xml"/>', False),
        ('<rule name="Own" class="net.sourceforge.pmd.lang.rule.xpath.XPathRule"/>', False),
        ('<rule ref="category/java/design.xml/X"><property name="xpath"/></rule>', False),
    ],
)
def test_pmd_runs_only_its_own_rules(tmp_path, rule, is_run):
    (tmp_path / "inputs").mkdir()
    (tmp_path / "inputs/pmd.xml").write_text(f'<ruleset xmlns="urn:pmd">{rule}</ruleset>')
    assert ("pmd" not in taken_analyzers(Study(projects=PROJECTS), tmp_path)) == is_run
