"""A ledger that version 0.1.0 made, with each kind of live model. All of it is synthetic.

`python THIS_FILE AGENTDEBT FOLDER` stores the one that a program makes.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

if __name__ == "__main__":
    sys.path += [str(Path(__file__).parents[2] / "support")]

import pytest
from attempting import in_turn
from repositories import Repository
from scripted_endpoint import call, say, serve
from scripted_server import as_vllm, events
from scripted_studies import ASK, MAIN, agentdebt, write_study
from studies import run, table, write_lines

from agentdebt.core.ledger.attempts import PATCH, AttemptLedger

SAMPLE, LEDGER = Path(__file__).parents[2] / "stored/ledgers/0.1.0", Path("resources/ledger")
MENU = f"{MAIN}/Menu.java"
SOURCE = """class Menu {
    String first() {
        return "café";
    }

    String second() {
        return "crème";
    }

    int total() {
        return 1;
    }
}
""".encode("latin-1")
OPENCODE = in_turn(
    call("read", filePath=MENU),
    call("edit", filePath=MENU, oldString="return 1;", newString="return 2;"),
    say("Done."),
)


def write_inputs(folder):
    """The same trees and texts each time."""
    repository = Repository(folder / "clone")
    base = repository.commit({MENU: SOURCE})
    fix = repository.commit({MENU: SOURCE.replace(b"return 1;", b"return 2;")})
    issue = {"instance_id": "t-1", "title": "The total is wrong", "body": "It should be 2."}
    write_lines(folder / "issues.jsonl", [issue | {"base_commit": base, "fix_commit": fix}])
    (folder / "agent").mkdir()
    (folder / "agent/run").write_text(f"{ASK}sed -i 's/return 1/return 3/' {MENU}")


def models(address):
    own = {"agent": "command", "command": 'sh "$AGENT/run"', "mounts": {"AGENT": "agent"}}
    return {
        "hosted": {"agent": "opencode", "model": "scripted", "endpoint": address},
        "own": own | {"model": "scripted", "endpoint": address, "repetitions": 2},
        "served": own | {"model": "scripted-served", "serve": {"flags": "--revision 1"}},
    }


@pytest.fixture
def given(tmp_path, monkeypatch):
    """The models, whose servers must be neither asked nor started."""
    write_inputs(tmp_path)
    shutil.copytree(SAMPLE, tmp_path / LEDGER)
    monkeypatch.setenv("PATH", as_vllm(tmp_path))
    with serve(None) as endpoint:
        yield models(endpoint.address)
    assert (endpoint.requests, events(tmp_path, "start")) == ([], [])


def test_its_attempts_are_found_and_from_then_on_its_agents_are_known(given, tmp_path):
    tables = (f"results/tables/{name}.csv" for name in ("attempts", "localization"))
    run(tmp_path, write_study(tmp_path, given), *tables)
    keys = table(tmp_path, "attempts", status="applied").set_index("model")["key"]
    assert sorted(keys.index) == ["hosted", "own", "own~2", "served"]
    assert set(keys) == set(ledger := AttemptLedger(SAMPLE))
    assert table(tmp_path, "attempts")["cache_write_tokens"].isna().all()

    # The real OpenCode made the human's fix, and spoiled a letter in two other methods.
    assert ledger.read(keys["hosted"], PATCH).count("\ufffd".encode()) == 2
    scores = table(tmp_path, "localization", model="hosted", level="method")
    assert set(scores["precision"]) == {1}

    given["renamed"] = given.pop("own")
    assert "No attempt is left" in agentdebt(tmp_path, "plan", write_study(tmp_path, given))
    given["served"]["serve"]["flags"] = "--revision 2"
    said = agentdebt(tmp_path, "plan", write_study(tmp_path, given), status=1)
    assert "It differs in `serve.command` or `serve.flags`" in said


def test_under_another_name_only_an_agent_with_unrecorded_files_is_asked_about(given, tmp_path):
    study = write_study(tmp_path, {"one": given["hosted"], "two": given["own"]})
    said = agentdebt(tmp_path, "plan", study, status=1)
    assert "whether `two` is an agent" in said
    assert "as `own`. Its files and its server were not recorded" in said
    agentdebt(tmp_path, "identify", study, "two", "same")
    assert "No attempt is left" in agentdebt(tmp_path, "plan", study)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch))
        os.environ.update(no_proxy="127.0.0.1", PATH=as_vllm(folder))
        with serve(lambda r: OPENCODE(r) if "tools" in r else say("Hello")) as endpoint:
            study = write_study(folder, models(endpoint.address))
            command = [sys.argv[1], "run", study, "results/tables/localization.csv"]
            subprocess.run(command, cwd=folder, check=True)
        shutil.copytree(folder / LEDGER, sys.argv[2], ignore=shutil.ignore_patterns("unfinished"))
