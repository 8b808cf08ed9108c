"""What `debt` prints as Markdown and as SARIF."""

import json
import os
from pathlib import Path

import jsonschema
import pytest
from debt_command import (
    CART,
    PLAIN,
    TANGLED,
    call,
    write,
)

from agentdebt.code.analyzers.report import Finding
from agentdebt.code.debt.documents import as_sarif
from agentdebt.code.debt.result import Debt
from agentdebt.core.git.command import git

pytestmark = pytest.mark.usefixtures("debt_cache")


STRANGE = "src/main/java/shop/a b|`@c [d](e)\x1b{0}/Cart.java"


def test_a_files_name_stays_text(clone):
    write(clone, {STRANGE: TANGLED.replace("shop", "odd")})
    assert "\x1b" not in call(clone).stdout
    cell = r"`` src/main/java/shop/a b\|`@c [d](e)\x1b{0}/Cart.java:13 ``"
    assert f"| {cell} |" in call(clone, "--format", "markdown").stdout
    (result,) = json.loads(call(clone, "--format", "sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {
            "uri": "src/main/java/shop/a%20b%7C%60%40c%20%5Bd%5D%28e%29%1B%7B0%7D/Cart.java",
            "uriBaseId": "%SRCROOT%",
        },
        "region": {"startLine": 13},
    }


@pytest.mark.parametrize("source", [TANGLED, PLAIN, "class {"])
def test_sarif_follows_the_standards_own_schema(clone, source):
    if not (standard := Path(os.environ.get("AGENTDEBT_CLONES", ""), "sarif-spec")).exists():
        pytest.skip("AGENTDEBT_CLONES has no clone of oasis-tcs/sarif-spec")
    file = "HEAD:sarif-2.1/schema/sarif-schema-2.1.0.json"
    schema = json.loads(git("-C", standard, "show", file, env={}))
    write(clone, {CART: source, STRANGE: TANGLED.replace("shop", "odd"), "notes.txt": "Later\n"})
    document = json.loads(call(clone, "--format", "sarif").stdout)
    jsonschema.validate(document, schema)
    assert document["$schema"] == schema["id"]


def test_sarif_describes_each_rule_as_github_asks(clone):
    write(clone, {CART: TANGLED})
    (run,) = json.loads(call(clone, "--format", "sarif").stdout)["runs"]
    rules = run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == ["empty_catches", "more_complex_method"]
    assert rules[0]["fullDescription"]["text"].startswith("Catch blocks without a statement")
    for rule in rules:
        texts = [rule[name]["text"] for name in ("shortDescription", "fullDescription", "help")]
        assert all(0 < len(text) <= 1024 for text in texts)


def run_of(*messages):
    found = [Finding("rule", "", "a.py", None, "", message) for message in messages]
    return as_sarif(Debt("base", introduced=found), [])["runs"][0]


@pytest.mark.parametrize(
    ("message", "text"),
    [("int[] a, \\d", "int[] a, \\d"), ("a[0](1)", "a\\[0\\](1)"), ("{0}", "{{0}}")],
)
def test_sarif_escapes_only_what_would_be_a_link_or_a_placeholder(message, text):
    (result,) = run_of(message)["results"]
    assert result["message"] == {"text": f"rule: {text}"}
    assert result["locations"][0]["physicalLocation"]["region"] == {"startLine": 1}


def test_sarif_has_no_more_results_than_github_takes():
    run = run_of(*["said"] * 25_002)
    (notice,) = run["invocations"][0]["toolExecutionNotifications"]
    assert len(run["results"]) == 25_000
    assert notice["message"]["text"].startswith("There are 2 more results")
