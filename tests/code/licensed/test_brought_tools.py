"""Running a user's copy of a tool, which is scripted here, and importing exports."""

import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
import scripted_tool
from studies import command, rules_run, run

from agentdebt.code.analyzers.scanners.loading import open_tool
from agentdebt.code.analyzers.scanners.scanner import ScanError, StateFiles
from agentdebt.code.sources import Source
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.study.load import load_study

PROJECT = "results/projects/tool"
CLASS = "package p;\nclass A {\n  void run() { if (true) run(); }\n}\n"
FILES = {"src/p/A.java": CLASS, "src/p/B.java": CLASS.replace("A", "B")}
FILES["test/p/ATest.java"] = CLASS.replace("A", "ATest")


def scripted(tool, folder):
    return {"command": [sys.executable, scripted_tool.__file__, tool, str(folder)]}


def change(folder, tool, model, metric, scope="all"):
    rows = pd.read_parquet(folder / PROJECT / f"metrics/{tool}/{model}.parquet")
    row = rows.set_index(["scope", "metric"]).loc[scope, metric]
    return row.before, row.missing if pd.isna(row.after) else row.after


def state(files, tree="ab12"):
    sources = (Source(path, path, "test" if "Test" in path else "production") for path in files)
    return StateFiles(
        "tool", ("T-1",), False, "all", tree, frozenset(sources), lambda p: files[p].encode()
    )


def test_each_tool_is_run_on_each_state_and_a_crash_costs_only_that_one(tmp_path, write_study):
    tools = ["understand", "codescene", "dv8", "jasome"]
    study = write_study(analyzers=tools, **{tool: scripted(tool, tmp_path) for tool in tools})
    targets = [f"{PROJECT}/releases/{tool}.parquet" for tool in tools]
    assert "scripted crash" in run(tmp_path, study, *targets)
    counts = ("cyclomatic", "complex_methods", "cliques", "cyclomatic")
    for tool, metric in zip(tools, counts, strict=True):
        assert change(tmp_path, tool, "human", metric) == (3, 4)
        assert change(tmp_path, tool, "agent", metric, "production") == (1, 4)
        reason = f"{tool} stopped with status 1: scripted crash"
        assert change(tmp_path, tool, "crasher", metric) == (3, reason)
    assert change(tmp_path, "codescene", "agent", "code_health") == (8.5, 7)
    assert change(tmp_path, "dv8", "agent", "decoupling_level") == (0.03, 0.06)
    found = pd.read_parquet(tmp_path / PROJECT / "findings/codescene/agent.parquet")
    assert found[["change", "entity"]].to_numpy().tolist() == [["introduced", "p.Tool#run"]] * 3
    for tool in ("understand", "jasome"):
        rows = pd.read_parquet(tmp_path / PROJECT / f"entity_metrics/{tool}/agent.parquet")
        row = rows.set_index(["entity", "metric"]).loc["p.Tool#run", "cyclomatic"]
        assert (row.before, row.after) == (1, 4)


def test_scans_in_batches_give_the_same_tables(tmp_path, write_study):
    def tables():
        return {file: file.read_bytes() for file in tmp_path.glob(f"{PROJECT}/**/*.parquet")}

    study = write_study(analyzers=["jasome"], jasome=scripted("jasome", tmp_path))
    target = f"{PROJECT}/releases/jasome.parquet"
    jobs = rules_run(run(tmp_path, study, target, "--config", "batches={above: 0}"))
    assert {name for name in jobs if name.startswith("scan_")} == {"scan_batch", "scan_releases"}
    batched = tables()
    assert rules_run(run(tmp_path, study, target)).keys() >= {"scan", "gather_scans"}
    assert tables() == batched


def test_a_missing_program_or_licence_stops_the_run(tmp_path, write_study):
    (tmp_path / "unlicensed").touch()
    for section, cause in (
        ({"command": "bin/und"}, "bin/und` is missing"),
        (scripted("understand", tmp_path), "stopped with status 1: scripted: no licence"),
    ):
        study = write_study(analyzers=["understand"], understand=section)
        done = command(
            "agentdebt", tmp_path, "run", study, f"{PROJECT}/scans/understand/releases/0.json.gz"
        )
        assert done.returncode
        assert cause in done.stdout


def test_a_licence_that_ends_midway_is_not_taken_for_a_crash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    tool = open_tool("dv8", scripted("dv8", tmp_path) | {"minutes": 5, "exports": None})
    tool.prepare()
    with pytest.raises(ScanError, match="scripted crash"):
        tool.report(state({"A.java": "class CRASH {}"}, "cd34"))
    (tmp_path / "unlicensed").touch()
    with pytest.raises(UserError, match="fails even on two small files"):
        tool.report(state(FILES))


def test_another_version_of_the_program_has_another_cache(tmp_path):
    program = tmp_path / "und"
    program.touch(0o755)
    section = {"command": [str(program)], "minutes": 5, "exports": None}
    before = open_tool("understand", section).settings
    program.write_text("newer")
    assert open_tool("understand", section).settings != before


def test_states_are_listed_unpacked_and_imported_as_their_exports_arrive(tmp_path, write_study):
    (exports := tmp_path / "exports").mkdir()
    study = write_study(analyzers=["understand"], understand={"exports": "exports"})
    run(tmp_path, study, "states")
    states = pd.read_csv(tmp_path / PROJECT / "states.csv").fillna("").query("scope == 'all'")
    ids = dict(zip(states.model + states.release, states.id, strict=True))
    assert ids.keys() == {"", "human", "agent", "crasher", "rel/1.9", "1.10"}
    assert (ids[""], ids["human"]) == (ids["rel/1.9"], ids["1.10"])
    folders = {name: f"{PROJECT}/states/{ids[name]}" for name in ("", "human", "agent")}
    run(tmp_path, study, *folders.values())

    def export(name, as_name):
        text = scripted_tool.understand_csv(tmp_path / folders[name])
        text = text.replace(str(tmp_path), "C:/Users/me").replace("/", "\\")
        (exports / f"{ids[as_name]}.csv").write_text(text)

    target = f"{PROJECT}/releases/understand.parquet"
    export("", "")
    export("human", "human")
    assert "no_export" in run(tmp_path, study, target)
    assert change(tmp_path, "understand", "human", "cyclomatic") == (3, 4)
    assert change(tmp_path, "understand", "agent", "cyclomatic") == (3, "no_export")
    assert change(tmp_path, "understand", "human", "cyclomatic", "production")[1] == "no_export"
    export("human", "agent")
    done = command("agentdebt", tmp_path, "run", study, target)
    assert done.returncode
    assert "its lines of src/main/java/p/Tool.java are those of another version" in done.stdout
    export("agent", "agent")
    run(tmp_path, study, target)
    assert change(tmp_path, "understand", "agent", "cyclomatic") == (3, 6)


def imported(folder, tool, files):
    """The tool, with an export of these files as that of the state `ab12`."""
    shutil.rmtree(folder / "sources", ignore_errors=True)
    for path, text in files.items():
        (folder / "sources" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "sources" / path).write_text(text)
    write = scripted_tool.jasome_xml if tool == "jasome" else scripted_tool.understand_csv
    Path(folder, "ab12.xml" if tool == "jasome" else "ab12.csv").write_text(
        write(folder / "sources")
    )
    return open_tool(tool, {"exports": str(folder), "command": None})


@pytest.mark.parametrize("tool", ["understand", "jasome"])
@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (FILES | {"src/p/C.java": CLASS}, "src/p/C.java, which the state has not"),
        (FILES | {"src/p/A.java": "\n" + CLASS}, "src/p/A.java are those of another version"),
        ({path: FILES[path] for path in FILES if "Test" not in path}, "lacks test/p/ATest.java"),
    ],
)
def test_an_export_of_other_sources_is_refused(tmp_path, tool, files, cause):
    with pytest.raises(UserError, match=cause):
        imported(tmp_path, tool, files).report(state(FILES))


def test_jasome_may_be_silent_on_an_enum(tmp_path):
    files = FILES | {"src/p/Mode.java": "package p; enum Mode {}"}
    report = imported(tmp_path, "jasome", files).report(state(files))
    assert {reading.path for reading in report.readings} - {""} == FILES.keys()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"analyzers": ["dv8"]}, "`dv8` needs a section"),
        ({"dv8": {"command": "dv8-console", "exports": "."}}, "give either `command`"),
        (
            {"analyzers": ["dv8"], "dv8": {"exports": "nowhere"}},
            r"\(dv8.exports\): .*nowhere does not exist",
        ),
        ({"squad": {"understand": "issues.jsonl"}}, "unknown key"),
        ({"squad": {"ck": "issues.jsonl"}}, "`ck` is not among the `analyzers`"),
        ({"squad": {"names": {"other": "a#b"}}}, "`other`, which is no project"),
    ],
)
def test_a_wrong_section_is_named(tmp_path, write_study, settings, cause):
    with pytest.raises(UserError, match=cause):
        load_study(tmp_path / write_study(**settings))
