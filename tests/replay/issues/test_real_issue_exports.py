"""Real exports of trackers, however they were saved."""

import json
import os
from pathlib import Path

import pytest
from issue_exports import SAVED_AGAIN, cells, in_capitals

from agentdebt.core.runtime.user_messages import UserError

# Counted in the files with Python's csv and json alone: closed issues and all rows, or the message.
REAL_EXPORTS = {
    "adf_document_rich.json": "without an issue's `key`",
    "github_issues_page.json": (6, 30),
    "jira_cloud_v3_search_adf.json": (2, 5),
    "jira_csv_all_fields_shape_only.csv": r"no closed issue \(open: 1,",
    "jira_csv_current_fields_activemq.csv": (20, 20),
    "jira_csv_no_key_column_hadoop.csv": r"no column holds the issue's key \(`Issue key`",
    "jira_server_v2_search_jenkins.json": (15, 15),
}
JSON_SAVED_AGAIN = {
    "mark": SAVED_AGAIN["mark"],
    "capitals": lambda text: json.dumps(in_capitals(json.loads(text))),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n"),
}


@pytest.mark.skipif("AGENTDEBT_DATA" not in os.environ, reason="AGENTDEBT_DATA is not set")
@pytest.mark.parametrize(("name", "expected"), REAL_EXPORTS.items())
def test_real_exports_however_they_were_saved(read, name, expected):
    text = Path(os.environ["AGENTDEBT_DATA"], "tracker-exports", name).read_bytes().decode()
    ways = SAVED_AGAIN if name.endswith(".csv") else JSON_SAVED_AGAIN
    texts = [text, *(save(text) for save in ways.values())]
    if isinstance(expected, str):
        for text in texts:
            with pytest.raises(UserError, match=expected):
                read(text, name)
    else:
        original, *others = ([row | {"place": None} for row in read(t, name)] for t in texts)
        assert (
            cells(original, "skipped", "problem").count((None, None)),
            len(original),
        ) == expected
        assert others == [original] * len(ways)
