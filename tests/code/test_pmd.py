"""With the real PMD."""

import psutil
import pytest
from measuring import keyed, measure

from agentdebt.code.analyzers.pmd import jvm
from agentdebt.code.analyzers.pmd.files import Pmd
from agentdebt.core.runtime.user_messages import UserError

CLEAN = b"package p;\n\npublic class A {\n    public int f(int n) {\n        return n;\n    }\n}\n"
# PMD's message quotes this condition, whose character is no text by itself.
HALF_A_PAIR = CLEAN.replace(b"return n", b"return f((n + '\\uD800'))")


def test_versions_of_one_class_are_judged_apart_in_one_run(root):
    facts = Pmd(root / "envs/pmd.yaml", root / "resources/pmd.xml").measure(
        {
            "clean": CLEAN + b"\x1a",
            "unused": CLEAN.replace(b"return", b"int spare = 1; /* caf\xe9 */ return"),
            "silent": CLEAN.replace(
                b"return", b"try { f(1); } catch (RuntimeException e) { }\nreturn"
            ),
            "surrogate": HALF_A_PAIR,
            "broken": CLEAN + b"}",
            "rejected": CLEAN.replace(b"package p", b"package my.package"),
        }
    )
    found = {n: [v[:5] for v in facts[n]["violations"]] for n in ("clean", "unused", "silent")}
    assert found == {
        "clean": [],
        "unused": [("UnusedLocalVariable", "Best Practices", 3, 5, "p.A#f")],
        "silent": [("EmptyCatchBlock", "Error Prone", 3, 5, "p.A#f")],
    }
    assert [own[0] for own in facts["surrogate"]["violations"]] == ["UselessParentheses"]
    assert (facts["broken"], facts["rejected"]) == ("unparsable", "PMD failed: ParseException")


def test_small_checks_share_a_jvm_that_they_can_do_without(root, tmp_path, monkeypatch):
    def rules_broken(rule, source, held_in="category/java/bestpractices.xml"):
        ruleset = (root / "resources/pmd.xml").read_text()
        category = f"{held_in}/{rule}"
        (tmp_path / "own.xml").write_text(ruleset.replace("rulesets/java/quickstart.xml", category))
        facts = Pmd(root / "envs/pmd.yaml", tmp_path / "own.xml").measure({"same": source})
        return [violation[0] for violation in facts["same"]["violations"]]

    def jvms():
        return [own for own in psutil.Process().children() if own.name() == "java"]

    monkeypatch.chdir(tmp_path)
    (tmp_path / ".snakemake").mkdir()
    both = CLEAN.replace(b"return", b"int spare = 1; System.out.println(n); return")
    stop = jvm.share(root / "envs/pmd.yaml")
    try:
        assert not jvms(), "until a job asks"
        with monkeypatch.context() as patched:
            patched.delattr(jvm, "run_in_own")
            assert rules_broken("UnusedLocalVariable", both) == ["UnusedLocalVariable"]
            assert rules_broken("SystemPrintln", both) == ["SystemPrintln"]
            assert rules_broken("SystemPrintln", CLEAN) == []
            style = "category/java/codestyle.xml"
            assert rules_broken("UselessParentheses", HALF_A_PAIR, style) == ["UselessParentheses"]
        assert len(jvms()) == 1
        # Neither JVM finds a file in the study's folder, since the cache would miss its changes.
        (tmp_path / "beside.xml").write_bytes((tmp_path / "own.xml").read_bytes())
        with pytest.raises(UserError, match=r"beside\.xml"):
            rules_broken("SystemPrintln", both, held_in="beside.xml")
        assert rules_broken("SystemPrintln", both) == ["SystemPrintln"]
    finally:
        stop()
    assert not jvms()
    assert not list(tmp_path.glob(".snakemake/*.sock"))


def test_a_bad_rule_set_is_an_error_not_a_clean_result(root, tmp_path):
    ruleset = tmp_path / "mine.xml"
    ruleset.write_text((root / "resources/pmd.xml").read_text().replace("quickstart", "misspelt"))
    with pytest.raises(UserError, match=r"misspelt.*check the rule set .*mine\.xml"):
        Pmd(root / "envs/pmd.yaml", ruleset).measure({"clean": CLEAN})


def test_which_violations_a_patch_introduced_and_removed(repository, root, tmp_path):
    old = """package p;
public class A {
    public int f(int n) {
        int spare = 1;
        int gone = 2;
        return n;
    }
}
"""
    new = old.replace("        int gone = 2;\n", "").replace("spare = 1", "spare = 3")
    new = new.replace("class A {", "class A {\n\n    public int Bad() {\n return 1;\n }")
    pair = repository.commit({"src/p/A.java": old}), repository.variant({"src/p/A.java": new})
    pmd = Pmd(root / "envs/pmd.yaml", root / "resources/pmd.xml")
    tables = measure(repository.sources(), [pair], tmp_path, "pmd", pmd)
    columns = ("change", "rule", "priority", "entity", "line")
    assert [tuple(row[name] for name in columns) for row in tables["findings"]] == [
        ("introduced", "MethodNamingConventions", "1", "p.A#Bad", 4),
        ("removed", "UnusedLocalVariable", "3", "p.A#f", 5),
    ]
    rows = keyed(tables["metrics"])
    assert {m: (r["before"], r["after"]) for (_, _, m), r in rows.items() if r["after"]} == {
        "violations": (2, 2),
        "best_practice_violations": (2, 1),
        "code_style_violations": (0, 1),
        "priority_1_violations": (0, 1),
        "priority_3_violations": (2, 1),
    }
    own = (row for row in tables["entity_metrics"] if row["metric"] == "violations")
    assert {row["entity"]: (row["before"], row["after"]) for row in own} == {
        "p.A": (2, 2),
        "p.A#Bad": (None, 1),
        "p.A#f": (2, 1),
    }


def test_a_rule_set_that_excludes_paths_is_refused(root, tmp_path):
    ruleset = tmp_path / "mine.xml"
    ruleset.write_text("<ruleset><exclude-pattern>.*/src/.*</exclude-pattern></ruleset>")
    with pytest.raises(UserError, match=r"exclude-pattern.*roles\.ignore"):
        Pmd(root / "envs/pmd.yaml", ruleset)
