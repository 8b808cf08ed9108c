"""The forms in which facts are cached."""

import json

import pytest

from agentdebt.code.analyzers import archives

FACTS = {"name": "caf\xe9", "rows": [("f", (1, 0.1, 2**40, None, True))], "none": {}}


@pytest.mark.parametrize("entry", [archives.as_json, archives.as_binary])
def test_both_forms_give_back_what_json_would(tmp_path, entry):
    entries = {"read": entry(FACTS), "broken": entry("unparsable"), "unasked": entry({})}
    archive = archives.write(entries, tmp_path)
    assert list(tmp_path.iterdir()) == [archive]
    held = archives.contents(archive, {"read", "broken", "absent"})
    assert held == {"read": None, "broken": "unparsable"}
    assert archives.decoded(entries["read"]) == json.loads(json.dumps(FACTS))
    assert archives.decoded(entries["broken"]) == "unparsable"


def test_an_outside_tool_may_quote_half_a_surrogate_pair():
    assert archives.decoded(archives.as_json({"said": "\ud800"})) == {"said": "\ud800"}
