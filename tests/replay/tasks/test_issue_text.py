"""The text that an agent is given."""

from datetime import UTC, datetime

import pytest
import yaml
from histories import TEST, A, issues, tasks_of
from studies import run, write_lines

from agentdebt.replay.tables.stages import ISSUES, SCORES
from agentdebt.replay.tasks.markup import without_markup
from agentdebt.replay.tasks.text import before_the_fix


def day(number):
    return datetime(2019, 6, number, tzinfo=UTC)


def test_edits_since_the_first_commit_are_undone():
    edits = [
        {"at": day(2), "field": "title", "before": "first"},
        {"at": day(4), "field": "title", "before": "second"},
        {"at": day(5), "field": "description", "before": None},
        {"at": day(7), "field": "title", "before": "third"},
    ]
    now = {"title": "fourth", "description": "How it was fixed", "created": day(1)}
    reported = issues(
        now | {"issue": "edited", "edits": edits},
        now | {"issue": "no history"},
        now | {"issue": "late", "edits": [], "created": day(9)},
        now | {"issue": "unlinked", "edits": edits},
        now | {"issue": "open", "skipped": "open"},
    )
    linked = ["edited", "no history", "late"]
    links = [{"issue": issue, "authored": day(n)} for issue in linked for n in (6, 3)]
    found = before_the_fix(reported, links)
    assert [(row["title"], row["description"], row["text_as_of"]) for row in found] == [
        ("second", None, "before_fix"),
        ("fourth", "How it was fixed", "today"),
        ("fourth", "How it was fixed", "after_fix"),
        ("fourth", "How it was fixed", "today"),
    ]


OLD = "class A {\n  int size(String s) {\n    return s.trim().length();\n  }\n}\n"
NEW = OLD.replace(
    "    return",
    "    // Null has no length at all\n    if (s == null || s.isEmpty()) {\n"
    "      return 0;\n    }\n    return",
)


@pytest.mark.parametrize(
    ("text", "lines", "flagged"),
    [
        ("Add {code}if (s==null\n || s.isEmpty()) return 0;{code}", 1, True),
        ("<pre>if (s == <b>null</b> ||<br/>&nbsp;s.isEmpty&#40;)) {</pre>", 1, True),
        ('<a href="https://x.invalid/commit/FIX">Done</a>', 0, True),
        ("Fixed in FIX", 0, True),
        ("`return s.trim().length();` throws. It should return 0;", 0, False),
        ("Null has no length at all: // Null has no length at all", 0, False),
        ("assertEquals(0, new A().size(null));", 0, False),
    ],
)
def test_text_that_quotes_the_fix_is_flagged(repository, text, lines, flagged):
    repository.commit({A: OLD})
    test = "class ATest {\n  void t() {\n    assertEquals(0, new A().size(null));\n  }\n}\n"
    fix = repository.commit({A: NEW, TEST: test}, "AB-1")
    issue = {"issue": "AB-1", "description": text.replace("FIX", fix[:8])}
    (task,) = tasks_of(repository, issues(issue))
    assert (task["quoted_lines"], task["quotes_fix"]) == (lines, flagged)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('<div class="a>b"><p dir=auto>One</p><P>two<BR/>three</P></div>', "One two three"),
        ("<code>List&lt;B&gt; <span class='k'>x</span>s &amp;&amp; y</code>", "List<B> xs && y"),
        ("<!-- Describe it -->Use &lt;pre&gt;", "Use <pre>"),
    ],
)
def test_markup_is_no_part_of_the_text(text, words):
    assert without_markup(text).split() == words.split()


@pytest.mark.parametrize(
    "text",
    [
        "List<String>, Map<K, V>, Box<B>, List<Table> and if (i<b && c>d) x = a&copy",
        "Parse `<p>&amp;</p>` or\n```html\n<div>\n</div>\n```",
        "{code:xml}<a>1</a>{code} gives {noformat}<b/>{noformat} for <bean id='x'/>",
    ],
)
def test_code_is_no_markup(text):
    assert without_markup(text) == text


def test_the_reference_finds_the_same_in_html_as_in_plain_text(repository, tmp_path):
    code = (
        "class A {{\n  int div() {{ return span.pre.code; }}\n  int berth() {{ return {}; }}\n}}\n"
    )
    texts = {"AB-1": "berth", "AB-2": '<div class="code"><pre><span>berth</span></pre></div>'}
    repository.commit({A: code.format(0)})
    for number, key in enumerate(texts, 1):
        repository.commit({A: code.format(number)}, key)
    rows = [{"key": key, "title": "Wrong", "description": text} for key, text in texts.items()]
    write_lines(tmp_path / "issues.jsonl", rows)
    project = {"repository": str(repository.path), "issues": {"file": "issues.jsonl"}}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump({"projects": {"p": project}}))
    run(tmp_path, "study.yaml", scores := "results/projects/p/localization.parquet")
    found = [row for row in SCORES.rows(tmp_path / scores) if row["level"] == "method"]
    assert {(row["issue"], row["f1"]) for row in found} == {("AB-1", 1), ("AB-2", 1)}
    # Models are given the text as it came, since it is part of an attempt's key.
    given = ISSUES.rows(tmp_path / "results/projects/p/issues.parquet")
    assert {row["issue"]: row["description"] for row in given} == texts
