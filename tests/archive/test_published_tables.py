"""Field's and Review's tables as they are published. `test_leaks.py` follows Replay's."""

from dataclasses import replace
from pathlib import Path

import pytest

from agentdebt.archive.tables import _unsigned, published_table
from agentdebt.core.tables.table import text
from agentdebt.field import tables as field
from agentdebt.field.pairs import tables as pairs
from agentdebt.review import tables as review
from agentdebt.study.tables import TableFile

COMMENT = {"id": "o/r#1/2", "category": "functional", "path": "marked.py", "hunk": "+marked"}
PULL_REQUEST = {"repository": "r", "number": 1}


@pytest.mark.parametrize(
    ("table", "kept", "marked"),
    [
        (field.MEASURED_PART, PULL_REQUEST | {"cohort": "human"}, {"title": "marked"}),
        (field.PULL_REQUESTS, PULL_REQUEST | {"churn": 3}, {"title": "marked"}),
        (pairs.RULED_PART, PULL_REQUEST | {"state": "matched"}, {"evidence": ["marked"]}),
        (pairs.VERDICTS, PULL_REQUEST | {"truncated": True}, {"evidence": ["marked"]}),
        (pairs.DECIDED, PULL_REQUEST | {"band": "XS"}, {"evidence": ["marked"]}),
        (review.CORPUS, {"category": "functional"}, COMMENT | {"text": "marked"}),
        (review.COMMENTS, {"confidence": 0.75}, COMMENT | {"text": "marked"}),
        (review.CASES, {"text": "Tested."}, COMMENT | {"neighbours": [{"text": "marked"}]}),
        (review.JUDGED, {"score": 7}, {"reason": "marked"}),
        # A column that nobody has named stays out.
        (replace(review.CORPUS, values={"new": text("")}), {"id": "1"}, {"new": "marked"}),
    ],
)
def test_the_text_that_no_result_needs_stays_out(table, kept, marked, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = TableFile(table, {"part": "r", "model": "m", "k": "3"})
    Path(result.path).parent.mkdir(parents=True)
    table.write([marked | kept], result.path)
    assert "marked'" in str(table.rows(result.path))
    (row,) = table.rows(published_table(result, None, {}, tmp_path / "scratch"))
    assert kept.items() <= row.items()
    assert "marked" not in str(list(row.values()))


def test_a_patch_loses_the_addresses_of_its_commits_and_keeps_those_of_its_lines():
    hunk = "diff --git a/M b/M\n--- a/M\n+++ b/M\n@@ -1,2 +1 @@\n-Built-By: a@shop.invalid\n"
    hunk += "     Cc: b@shop.invalid\n"
    message = f"commit {'a1' * 20}\nAuthor: C <c@shop.invalid>\n\n    Cc: <d@shop.invalid>\n\n"
    published = _unsigned(message + hunk + message + hunk)
    assert published.count(hunk) == 2
    assert "@" not in published.replace(hunk, "")
    assert _unsigned(hunk) == hunk
