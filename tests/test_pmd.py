"""With the real PMD."""

import pytest

from agentdebt.analyzers.pmd import Pmd
from agentdebt.notices import UserError

CLEAN = b"package p;\n\npublic class A {\n    public int f(int n) {\n        return n;\n    }\n}\n"


def test_versions_of_one_class_are_judged_apart_in_one_run(root):
    facts = Pmd(root / "envs/pmd.yaml", root / "resources/pmd.xml").measure(
        {
            "clean": CLEAN,
            "unused": CLEAN.replace(b"return", b"int spare = 1; /* caf\xe9 */ return"),
            "silent": CLEAN.replace(
                b"return", b"try { f(1); } catch (RuntimeException e) { }\nreturn"
            ),
            "broken": CLEAN + b"}",
            "rejected": CLEAN.replace(b"package p", b"package my.package"),
        }
    )
    found = {
        name: {m for m, n in facts[name].items() if n} for name in ("clean", "unused", "silent")
    }
    assert found == {
        "clean": set(),
        "unused": {"violations", "best_practice_violations"},
        "silent": {"violations", "error_prone_violations"},
    }
    assert facts["unused"]["violations"] == 1
    assert (facts["broken"], facts["rejected"]) == ("unparsable", "PMD failed: ParseException")


def test_a_bad_rule_set_is_an_error_not_a_clean_result(root, tmp_path):
    ruleset = tmp_path / "mine.xml"
    ruleset.write_text((root / "resources/pmd.xml").read_text().replace("quickstart", "misspelt"))
    with pytest.raises(UserError, match=r"misspelt.*check the rule set .*mine\.xml"):
        Pmd(root / "envs/pmd.yaml", ruleset).measure({"clean": CLEAN})
