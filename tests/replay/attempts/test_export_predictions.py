"""`agentdebt export`: its files read back, and git applies their patches."""

import shutil
from types import SimpleNamespace

import pandas as pd
import pytest
from repositories import Repository
from scripted_endpoint import say, serve
from scripted_studies import MAIN, agentdebt, java, scripted_model, write_project, write_study
from studies import read_lines, run


def sources(value):
    return {
        f"{MAIN}/A.java": java("A", value),
        f"{MAIN}/Crlf.java": java("Crlf", value).replace("\n", "\r\n"),
        f"{MAIN}/Latin.java": java("Latin", f"{value} /* café */").encode("latin-1"),
        f"{MAIN}/Naïve.java": java("Naïve", f"{value} /* \u2028 */").rstrip(),
    }


ACTIONS = {
    "ALL": rf"LC_ALL=C sed -i s/1/2/ {MAIN}/*; "
    r"printf '\0\377' >new.bin; printf '\351' >'a b'; rm old",
    "CRLF": f"sed -i s/1/2/ {MAIN}/Crlf.java",
}
CHANGES = {
    "t-1": sources(2) | {"new.bin": b"\0\377", "a b": b"\351", "old": None},
    "t-2": {f"{MAIN}/Crlf.java": sources(2)[f"{MAIN}/Crlf.java"]},
    "t-3": {},
}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """`m` has attempted three of four tasks, `m~2` one, and `idle` none."""
    folder = tmp_path_factory.mktemp("export")
    clone = Repository(folder / "clone")
    files = sources(1) | {"old": b"\351\n", ".gitattributes": "*.java diff=java\n"}
    base = write_project(clone, ["ALL", "CRLF", "NONE", "LATER"], files)
    with serve(lambda _: say("Done.")) as endpoint:
        models = {
            "m": scripted_model(endpoint.address, "scripted", ACTIONS, repetitions=2),
            "idle": scripted_model(endpoint.address, "scripted-idle", ACTIONS),
        }
        made = [*(f"{issue}/m" for issue in CHANGES), "t-2/m~2"]
        targets = (f"results/projects/p/attempts/{attempt}/patch.diff" for attempt in made)
        run(folder, write_study(folder, models), *targets)
    # As when results/ has been made anew: only the ledger has what the agents wrote.
    shutil.rmtree(folder / "results/projects/p/attempts")
    clone.git("-C", folder / "results/projects/p/store.git", "prune")
    output = agentdebt(folder, "export", "study.yaml", "--output", "[b]out")

    trees = {}
    for issue, files in CHANGES.items():
        clone.git("switch", "--detach", base)
        trees[issue] = clone.tree(files)
    clone.git("switch", "main")
    return SimpleNamespace(
        folder=folder, clone=clone, base=base, models=models, output=output, trees=trees
    )


def test_each_repetition_has_a_file_and_unattempted_tasks_are_counted(study):
    assert "\nidle (none) 0 4\nm [b]out/m.jsonl 3 1\nm~2 [b]out/m~2.jsonl 1 3\n" in study.output
    assert {file.name for file in (study.folder / "[b]out").iterdir()} == {"m.jsonl", "m~2.jsonl"}
    assert read_lines(study.folder / "[b]out/m.jsonl")[2] == {
        "instance_id": "t-3",
        "model_name_or_path": "m",
        "model_patch": "",
    }


def test_plain_git_applies_the_patches_to_a_checkout(study, tmp_path):
    checkout, patch = Repository(tmp_path / "checkout"), tmp_path / "patch.diff"
    checkout.git("fetch", study.clone.path, "main")
    everything, crlf, _ = read_lines(study.folder / "[b]out/m.jsonl")
    for row in (everything, crlf):
        checkout.git("switch", "--detach", study.base)
        patch.write_text(row["model_patch"], encoding="utf-8")
        checkout.git("apply", patch)
        assert checkout.tree({}) == study.trees[row["instance_id"]]
    assert everything["model_patch"].count("GIT binary patch") == 4, "the others stay readable"


def test_the_file_reads_back_as_the_same_trees(study):
    recorded = {"back": {"agent": "recorded", "predictions": "[b]out/m.jsonl"}}
    table = "results/projects/p/patches/back.parquet"
    run(study.folder, write_study(study.folder, recorded, file="back.yaml"), table)
    patches = pd.read_parquet(study.folder / table).set_index("issue")
    assert dict(patches["tree"].dropna()) == study.trees
    assert list(patches["status"]) == ["applied", "applied", "empty", "missing"]


def test_rows_name_their_project_when_there_are_several(study, tmp_path):
    shutil.copytree(study.folder / "results/projects/p", study.folder / "results/projects/q")
    file = write_study(study.folder, study.models, projects=["p", "q"], file="two.yaml")
    output = agentdebt(study.folder, "export", file, "m~2", "--output", tmp_path)
    (written,) = tmp_path.glob("*.jsonl")
    named = [(row["project"], row["instance_id"]) for row in read_lines(written)]
    assert named == [("p", "t-2"), ("q", "t-2")]
    assert "SWE-bench's harness keeps only the last" in output


def test_a_file_is_replaced_only_on_request(study, tmp_path):
    (tmp_path / "m~2.jsonl").write_text("mine")
    export = ["export", "study.yaml", "m", "--output", tmp_path]
    assert "m~2.jsonl exists, and is kept" in agentdebt(study.folder, *export, status=1)
    assert [file.read_text() for file in tmp_path.glob("*.jsonl")] == ["mine"]
    agentdebt(study.folder, *export, "--replace")
    assert [row["instance_id"] for row in read_lines(tmp_path / "m~2.jsonl")] == ["t-2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["human"], "`human` is not among the live models: idle, m, m~2"),
        (["idle"], "no attempt has finished"),
        (["--output", "study.yaml"], "name another with --output"),
    ],
)
def test_bad_input_gets_one_message(study, arguments, message):
    (line,) = agentdebt(study.folder, "export", "study.yaml", *arguments, status=1).splitlines()
    assert message in line
