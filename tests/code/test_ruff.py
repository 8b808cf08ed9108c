"""With the real ruff."""

import json
import os
import subprocess
import sys
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from measuring import keyed, measure
from mutations import versions

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.config import AnalyzerKeys
from agentdebt.code.analyzers.ruff.files import NOT_PYTHON_3, Ruff
from agentdebt.code.analyzers.ruff.rules import GROUP_OF
from agentdebt.code.languages.python import ruff
from agentdebt.code.languages.python.language import PYTHON
from agentdebt.code.sources import Sources
from agentdebt.core.git.clone import create_store
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.study.protocol.versions import analyzer_versions

UNUSED = b"def f(n):\n    spare = 1\n    return n\n"


def found_in(source):
    facts = Ruff().measure({"blob": source})["blob"]
    return facts if isinstance(facts, str) else [(v.rule, v.line) for v in facts["violations"]]


def own_ruff(*arguments, **options):
    command = [sys.executable, "-m", "ruff", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, **options).stdout


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (b"", []),
        (b"x=[1,\n 2 ];y = 'a'  \n", []),
        (b"print(__path__)\n", []),
        (b"type Pair[T] = tuple[T, T]\n", []),
        (b"try:\n    f = 1\nexcept OSError, KeyError:\n    f = 2\n", []),
        (UNUSED, [("unused-variable", 2)]),
        (UNUSED.replace(b"\n", b"\r\n"), [("unused-variable", 2)]),
        (b"# coding: latin-1\n# caf\xe9\n" + UNUSED, [("unused-variable", 4)]),
        (UNUSED.replace(b"= 1", b"= 1  # noqa"), [("unused-variable", 2)]),
        (UNUSED.replace(b"= 1", b"= 1  # ruff: ignore[F841]"), [("unused-variable", 2)]),
        (b"# ruff: noqa\n" + UNUSED, [("unused-variable", 3)]),
        (b"# ruff: disable[F841]\n" + UNUSED, [("unused-variable", 3)]),
        (b"import os\nprint 'old'\n", NOT_PYTHON_3),
        (b"try:\n    f = 1\nexcept OSError, error:\n    f = error\n", NOT_PYTHON_3),
        (b"import os\ndef f(:\n", "unparsable"),
    ],
)
def test_the_violations_of_a_file(source, expected):
    assert found_in(source) == expected


def test_no_ones_settings_count(tmp_path, monkeypatch):
    (tmp_path / "ruff").mkdir()
    for file in ("ruff.toml", "ruff/ruff.toml"):
        (tmp_path / file).write_text("exclude = ['*.py']\nlint.dummy-variable-rgx = '.*'\n")
    (tmp_path / ".ignore").write_text("*.py\n")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    monkeypatch.setenv("RUFF_OUTPUT_FILE", str(tmp_path / "elsewhere"))
    assert found_in(UNUSED) == [("unused-variable", 2)]


def test_a_failure_of_ruff_is_an_error_not_a_clean_result():
    with pytest.raises(UserError, match=r"ruff stopped with status 2 .*NO999"):
        ruff.check({"blob": UNUSED}, ["NO999"])


def test_a_file_that_fills_ruffs_stack_takes_no_other_with_it():
    files = {"before": UNUSED, "deep": b"x = 1" + b" + 1" * 30_000, "after": b"x = 1\n"}
    facts = Ruff().measure(files)
    assert [own.rule for own in facts["before"]["violations"]] == ["unused-variable"]
    assert (facts["deep"], facts["after"]) == ("too_deep", {"violations": []})


def test_damaged_files_get_the_same_facts_together_as_alone():
    sample = UNUSED + "try:\n    é = f'{a!r}'\nexcept OSError, e:\n    x: 'B'\n".encode()
    files = dict(enumerate(versions(sample.replace(b", e", b""), Random(0), 150)))
    files |= dict(enumerate(versions(sample, Random(1), 150), len(files)))
    facts = Ruff().measure(files)
    assert {own if isinstance(own, str) else "measured" for own in facts.values()} >= {
        *("measured", "unparsable", NOT_PYTHON_3)
    }
    for key, own in facts.items():
        lines = [v.line for v in own["violations"]] if isinstance(own, dict) else []
        assert all(0 < line <= len(files[key].splitlines()) for line in lines), files[key]
    assert all(Ruff().measure({key: files[key]}) == {key: facts[key]} for key in range(0, 300, 30))


def test_every_rule_is_a_stable_one_and_every_group_a_metric(root):
    rules = json.loads(own_ruff("rule", "--all", "--output-format=json"))
    assert GROUP_OF.keys() <= {rule["code"] for rule in rules if "Stable" in rule["status"]}
    counted = {
        m.sources["file"][0] for m in read_catalogue(root / "resources/metrics.csv", ["ruff"])
    }
    assert counted == {"violations", *GROUP_OF.values()}


def test_the_protocol_and_the_cache_have_its_version():
    version = own_ruff("--version").split()[1]
    assert analyzer_versions("ruff", AnalyzerKeys()) == {"ruff": version}
    assert version in Ruff.settings["ruff"]


def test_which_violations_a_patch_introduced_and_removed(repository, tmp_path):
    old = """import os


class Cart:
    def total(self, n):
        spare = 1
        return n
"""
    new = """class Cart:
    def add(self, items=[]):
        try:
            return items[0]
        except:  # noqa
            return None

    def total(self, n):
        spare = 3
        return n
"""
    base = repository.commit({"shop/__init__.py": "", "shop/cart.py": old})
    trees = [repository.variant({"shop/cart.py": text}) for text in (new, old + "print 'old'\n")]
    sources = Sources(repository.sources().store, language=PYTHON)
    tables = measure(sources, [(base, tree) for tree in trees], tmp_path, "ruff", Ruff())
    columns = ("change", "rule", "priority", "entity", "line")
    assert {tuple(row[name] for name in columns) for row in tables["findings"]} == {
        ("introduced", "mutable-parameter-default", "likely bug", "shop.cart.Cart#add", 2),
        ("introduced", "bare-except", "fragile", "shop.cart.Cart#add", 5),
        ("removed", "unused-import", "needless", "shop.cart", 1),
    }
    rows = keyed(tables["metrics"])
    own = {m: (r["before"], r["after"]) for (n, s, m), r in rows.items() if (n, s) == (0, "all")}
    assert own == {
        "violations": (2, 3),
        "likely_bug_violations": (0, 1),
        "fragile_code_violations": (0, 1),
        "needless_code_violations": (2, 1),
    }
    assert rows[1, "all", "violations"]["after"] is None
    assert rows[1, "all", "violations"]["missing"]


@pytest.mark.parametrize("project", ["flask", "pytest", "sphinx", "xarray"])
def test_a_real_checkout_has_the_same_violations_under_its_own_paths(project, tmp_path):
    clones = os.environ.get("AGENTDEBT_CLONES") or pytest.skip("AGENTDEBT_CLONES is not set")
    clone = next(Path(clones).glob(f"{project}*"), None) or pytest.skip(f"no clone of {project}")
    with create_store(clone, tmp_path / "store.git") as store:
        files = {file.path: store.read(file.blob) for file in store.files("HEAD", ".py")}
    for path, source in files.items():
        (file := tmp_path / "checkout" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(source)
    facts = {path: own for path, own in Ruff().measure(files).items() if not isinstance(own, str)}
    options = "--isolated --no-cache --ignore-noqa --target-version=py314 --output-format=json -e"
    said = own_ruff(
        "check",
        *options.split(),
        f"--select={','.join(GROUP_OF)}",
        *facts,
        cwd=tmp_path / "checkout",
    )
    expected = Counter(
        (own["filename"].split("/checkout/", 1)[1], own["name"], own["location"]["row"])
        for own in json.loads(said)
    )
    ours = Counter((path, v.rule, v.line) for path in facts for v in facts[path]["violations"])
    print(project, len(files), "files,", len(facts), "measured,", ours.total(), "violations")
    assert ours == expected
    assert expected
    assert len(facts) > 0.98 * len(files)
