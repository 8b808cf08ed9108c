"""Markers are planted in all that a study reads, and looked for in every file of its archive."""

import base64
import io
import random
import re
import string

import pytest
import yaml
from archives import holders, members_of, rows_of
from repositories import Repository
from scripted_endpoint import say, serve
from scripted_studies import MAIN, java, scripted_model
from studies import command, run, table, write_lines

ARCHIVE = "results/replication.zip"
A, B = f"{MAIN}/A.java", f"{MAIN}/B.java"
FERRY = "class B {\n    int f() {\n        return ferry.berth;\n    }\n}\n"
SIGNED = "Signed-off-by: MarkedSigner <marked-trailer@example.invalid>"


def made_up(length, letters=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(letters, k=length))


# None of these was ever issued. They are put together here, so that no scanner minds this file.
TOKEN, PASSWORD, IN_AN_ISSUE = f"ghp_{made_up(36)}", f"7{made_up(15)}", f"glpat-{made_up(20)}"
KEY_LINES = re.findall(".{1,64}", base64.b64encode(random.Random(1).randbytes(969)).decode())
PRIVATE_KEY = "\n".join(
    [f"-----BEGIN {'PRIVATE'} KEY-----", *KEY_LINES, f"-----END {'PRIVATE'} KEY-----"]
)


def issue(number, text, resolution="Fixed", edits=(), **more):
    fields = {"summary": f"MEND {text}", "description": text, "labels": [text.split()[0]]}
    fields |= {"resolution": resolution and {"name": resolution}, "issuetype": {"name": "Bug"}}
    changes = [
        {"created": at, "items": [{"field": "description", "fromString": before}]}
        for at, before in edits
    ]
    return {"key": f"P-{number}", "fields": fields | more, "changelog": {"histories": changes}}


def write_project(folder):
    clone = Repository(folder / "clone")
    settings = f"github = {TOKEN}\ndb.password={PASSWORD}\nmail.password=markedword\n"
    (clone.path / "menu.txt").write_bytes(b"caf\xe9\n")
    clone.commit({A: java("A", 0), B: FERRY, "settings.txt": settings, "id.txt": PRIVATE_KEY})
    patch = clone.git("diff", "HEAD", clone.variant({B: java("B", 7)}))
    for number in (1, 2, 3):
        clone.commit({A: java("A", number)}, f"P-{number}: MarkedMessage\n\n{SIGNED}")
        clone.git("commit", "--amend", "--no-edit", "--author=MarkedAuthor <a@example.invalid>")
    told = f"Wrong number, says marked-reporter@example.invalid with {IN_AN_ISSUE}"
    issues = [
        issue(1, told, edits=[("1990-01-01T00:00:00.000+0000", "MarkedBeforeTheFix")]),
        issue(2, "Wrong", edits=[("2999-01-01T00:00:00.000+0000", "Wrong\nMarkedFerry berth")]),
        issue(3, "MarkedRestricted", security={"name": "Embargo"}),
        issue(4, "MarkedOpen", resolution=None),
        issue(5, "MarkedUnlinked"),
        issue(6, "MarkedDeclined", resolution="Won't Fix"),
    ]
    write_lines(folder / "issues.jsonl", issues)
    mailed = f"From: MarkedSender <marked@example.invalid>\nSubject: Fix\n\n{SIGNED}\n---\n{patch}"
    patches = {"P-1": mailed, "P-3": "MarkedExploit", "P-5": "MarkedUnused", "P-9": "MarkedStray"}
    rows = [{"instance_id": name, "model_patch": patch} for name, patch in patches.items()]
    write_lines(folder / "earlier.jsonl", rows)
    return clone


def write_study(folder, models, **more):
    project = {"repository": "clone", "issues": {"file": "issues.jsonl"}}
    study = {"projects": {"p": project}, "models": models, "analyzers": ["diff"], "cutoff": None}
    (folder / "study.yaml").write_text(yaml.safe_dump(study | {"verify": False} | more))


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    """The study's folder. Its agent prints the settings and a key, and its model repeats one."""
    folder = tmp_path_factory.mktemp("planted")
    write_project(folder)
    reading = f"cat settings.txt; cat -n id.txt; sed -i s/ferry/boat/ {B}"
    # It also spoils a letter. That is undone, and a replication needs the file all the same.
    reading += r"; printf 'caf\357\277\275\n' > menu.txt"
    with (
        serve(lambda _: say(f"I will log in with {PASSWORD}.")) as endpoint,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        models = {
            "live": scripted_model(endpoint.address, "scripted", {"MEND": reading}),
            "earlier": {"agent": "recorded", "predictions": "earlier.jsonl"},
        }
        write_study(folder, models)
        run(folder, "study.yaml", ARCHIVE, "--cores", "1")
    return folder


@pytest.fixture(scope="module")
def members(planted):
    return members_of(planted / ARCHIVE)


@pytest.mark.parametrize(
    "marker",
    [
        *("MarkedOpen", "P-4", "MarkedRestricted", "MarkedUnlinked", "MarkedDeclined"),
        *("MarkedBeforeTheFix", "MarkedFerry", "marked-reporter"),
        *("MarkedMessage", "MarkedAuthor", "MarkedSigner", "marked-trailer", "MarkedSender"),
        *("MarkedExploit", "MarkedUnused", "MarkedStray", "markedword"),
        *(TOKEN, PASSWORD, IN_AN_ISSUE, KEY_LINES[0], KEY_LINES[-1]),
    ],
    ids=lambda marker: marker[:18],
)
def test_no_file_of_the_archive_has(marker, members, tmp_path):
    published = {name: own for name, own in members.items() if not name.startswith("workflow/")}
    assert not holders(published, tmp_path, marker)


def test_the_ledger_stays_whole(planted, tmp_path):
    ledger = {file.name: file.read_bytes() for file in planted.glob("resources/ledger/*/*/*.zip")}
    for text in (TOKEN, PASSWORD, KEY_LINES[0], "markedword", "MarkedFerry"):
        assert holders(ledger, tmp_path, text)
    assert not holders(ledger, tmp_path, "MarkedRestricted")  # No model was sent it.


def test_what_a_result_needs_is_there(members):
    first, second, *_ = rows_of(members["results/projects/p/issues.parquet"])
    assert first["description"].startswith("Wrong number, says […] with […]")
    assert second["description"] == "Wrong\n[…]\n\n[…] berth ferry"
    attempts = members_of(io.BytesIO(members["attempts/p/live.zip"]))
    assert b"I will log in with [withheld]." in attempts["P-1/transcript.jsonl"]
    assert b"github = [withheld]\ndb.password=[withheld]\n" in attempts["P-1/output.log"]
    assert {name for name in attempts if "P-2" in name} == {"P-2/attempt.json", "P-2/patch.diff"}


def test_it_replicates_and_the_counts_add_up(planted, tmp_path):
    done = command("agentdebt", tmp_path, "replicate", planted / ARCHIVE, "--cores", "1")
    assert done.returncode == 0, done.stdout
    again = tmp_path / "replication"
    counts = table(again, "attrition", model="live").set_index("reason")["count"].to_dict()
    assert counts == {"applied": 2, "restricted": 1, "no_link": 1, "not_fixed": 1}
    assert table(again, "projects")[["open", "issues", "tasks"]].to_numpy().tolist() == [[1, 5, 2]]
    # Only the line that was edited out leads the search to B, which the human left alone.
    found = table(again, "localization", issue="P-2", model="(bm25)", level="method")
    assert set(found["fp"]) == {1}


def test_a_secret_in_a_patch_stops_the_packaging_until_it_is_called_harmless(tmp_path):
    """One patch pastes a token into Java. The other only edits a file that has a key."""
    clone = write_project(tmp_path)
    pasted = clone.git("diff", "HEAD", clone.variant({B: java("B", f'"{IN_AN_ISSUE}".length()')}))
    appended = "--- a/id.txt\n+++ b/id.txt\n@@ -0,0 +1 @@\n+A note\n"
    rows = [
        {"instance_id": f"P-{n}", "model_patch": p} for n, p in enumerate((pasted, appended), 1)
    ]
    write_lines(tmp_path / "earlier.jsonl", rows)
    models = {"earlier": {"agent": "recorded", "predictions": "earlier.jsonl"}}
    write_study(tmp_path, models)
    done = command("agentdebt", tmp_path, "run", "study.yaml", ARCHIVE, "--cores", "1")
    assert done.returncode == 1
    assert "earlier.parquet at P-1 (`glpa…`), p's id.txt" in done.stdout
    assert IN_AN_ISSUE not in done.stdout
    assert not (tmp_path / ARCHIVE).exists()
    advice = yaml.safe_load(re.search(r"`(harmless: .*?)`", done.stdout)[1])
    write_study(tmp_path, models, archive=advice)
    run(tmp_path, "study.yaml", ARCHIVE, "--cores", "1")
    assert holders(members_of(tmp_path / ARCHIVE), tmp_path / "git", IN_AN_ISSUE)
