"""Freezing a protocol, and what counts as a deviation from it."""

import hashlib
import json
import re
import shutil

import pandas as pd
import pytest
import yaml
from studies import command, read_lines, run, table, write_lines

from agentdebt.core.runtime.user_messages import UserError
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate
from agentdebt.study.load import load_study
from agentdebt.study.protocol.deviations import compare
from agentdebt.study.protocol.frozen import FrozenProtocol
from agentdebt.study.protocol.record import StudyProtocol, declared

TABLE = "results/tables/protocol.csv"
# The dots and the names of keys in these names must not hide their settings.
STUDY = """
projects:
  p.repository:
    repository: https://user:SECRET@git.invalid/p
    issues: {jira: "https://jira.invalid", key: P, token_env: SECRET, email: SECRET@x.invalid}
    releases: {pattern: "v.*"}
    build: {jdk: 11, command: KEY=SECRET gradle test, mounts: [agent]}
  q: {repository: tool, issues: {file: a.txt}, releases: {tags: [one, two]}}
models:
  v1.prices: {agent: opencode, model: m, endpoint: "http://SECRET.invalid", api_key_env: SECRET}
  own: {agent: command, command: "KEY=SECRET go", model: m, endpoint: "http://localhost",
        mounts: {AGENT: agent}}
  old: {agent: recorded, predictions: a.txt}
  served: {agent: opencode, model: s, serve: {flags: --api-key SECRET, gpus: 1}}
analyzers: [syntax, pmd, ck, sonarqube, dv8, jasome]
dv8: {exports: tool}
jasome: {command: [sh, tool/go, SECRET]}
audit: {raters: [SECRET-1, SECRET-2], labels: SECRET}
field:
  repositories: {r.api: "https://user:SECRET@git.invalid/r", near: tool}
  window: 90
  judge: {model: j, endpoint: "http://SECRET.invalid", at_once: 4}
  calibration: {raters: [SECRET-3, SECRET-4], labels: SECRET-5}
review:
  corpus: [{file: b.txt}, {github: example/shop}]
  models: {e.prices: {model: e, endpoint: "http://SECRET.invalid", temperature: 0.1}}
  webhook: {secret_env: SECRET}
  k: 3
"""


@pytest.fixture
def protocol(tmp_path):
    """Without a sample."""
    for folder in ("tool", "agent", "other-agent"):
        (tmp_path / folder).mkdir()
    files = {"a.txt": "A", "same.txt": "A", "b.txt": "B", "tool/go": "", "tool/new": "true"}
    files["other-agent/go"] = "true"
    files["prompt.yaml"] = "{version: '9', system: Work., task: 'Mend {title}'}"
    for name, content in files.items():
        (tmp_path / name).write_text(content)

    def protocol(text=STUDY):
        (tmp_path / "study.yaml").write_text(text)
        return StudyProtocol.of(declared(load_study(tmp_path / "study.yaml")), {})

    return protocol


def frozen(protocol):
    return FrozenProtocol(
        frozen_at="2020-01-01T00:00:00+00:00", already_there=[], protocol=protocol
    )


def test_the_record_has_defaults_and_versions_but_no_secret_or_path(protocol, tmp_path, root):
    found = protocol()
    for private in ("SECRET", str(tmp_path), str(root)):
        assert private not in found.model_dump_json()
    expected = {
        "alpha": "0.05",
        "cutoff": "2021-01-01",
        "attempts.sealed": "true",
        "audit.raters": "2",
        "verify": "suite",
        "evolution": "true",
        "test_limits.seconds": "60.0",
        "projects.p.repository.build.jdk": "11",
        "audit.margin": "0.05",
        "audit.seed": "1",
        "projects.p.repository.releases.pattern": "v.*",
        "models.old.predictions": f"sha256:{hashlib.sha256(b'A').hexdigest()[:16]}",
    }
    assert found.settings.items() >= expected.items()
    assert (
        found.prompt["task"] == yaml.safe_load((root / "resources/prompt.yaml").read_text())["task"]
    )
    assert f"pmd={found.tools['pmd']}=" in (root / "envs/pmd.yaml").read_text()
    assert f"openjdk={found.tools['jdk-8.java']}\n" in (root / "envs/jdk-8.yaml").read_text()
    assert f"maven={found.tools['maven']}\n" in (root / "envs/maven.yaml").read_text()
    assert found.tools["pandas"] == pd.__version__
    assert found.tools.keys() >= {"agentdebt", "tree-sitter-java", "opencode", "ck", "sonarqube"}


@pytest.mark.parametrize(
    ("old", "new", "deviating"),
    [
        ("dv8:", "title: T\nbudget: {tokens: 5}\nledger: elsewhere\nalpha: 0.050\ndv8:", set()),
        (
            "dv8:",
            "attempts: {patience: {retries: 1}, tools: [glob, grep, edit, read]}\ndv8:",
            set(),
        ),
        ("dv8:", "codescene: {exports: tool, minutes: 1}\ndv8:", set()),
        ("SECRET.invalid", "other.invalid", set()),
        ("api_key_env: SECRET", "prices: {input: 1, output: 2}, test_results: b.txt", set()),
        ("https://user:SECRET@git.invalid/p", "tool", set()),
        ("a.txt", "same.txt", set()),
        ("syntax, pmd", "pmd, syntax", set()),
        ("SECRET-2], labels: SECRET", "other], labels: moved", set()),
        ("SECRET-2]", "two, three], size: 9", {"audit.raters", "audit.size"}),
        ("dv8:", "alpha: 0.01\ncutoff: null\ndv8:", {"alpha", "cutoff"}),
        ("dv8:", "attempts: {limits: {requests: 5}}\ndv8:", {"attempts.limits.requests"}),
        ("dv8:", "attempts: {prompt: prompt.yaml}\ndv8:", {"version", "system", "task"}),
        ("dv8:", "pmd: {ruleset: b.txt}\ndv8:", {"pmd.ruleset", "field.debt.pmd.ruleset"}),
        ("opencode, model: m", "opencode, model: n", {"models.v1.prices.model"}),
        ("SECRET go", "SECRET go fast", {"models.own.command"}),
        ("predictions: a.txt", "predictions: b.txt", {"models.old.predictions"}),
        ("one, two", "two, one", {"projects.q.releases.tags"}),
        ("tool/go", "tool/new", {"jasome"}),
        ("dv8:", "verify: Yes\ntest_limits: {seconds: 60}\ndv8:", set()),
        (
            "dv8:",
            "verify: tests\ntest_limits: {disk_gb: 1}\ndv8:",
            {"verify", "test_limits.disk_gb"},
        ),
        ("gradle test", "gradle check", {"projects.p.repository.build.command"}),
        ("mounts: [agent]", "mounts: [other-agent]", set()),
        ("window: 90", "window: 7", {"field.window"}),
        ("git.invalid/r", "git.invalid/other", {"field.repositories.r.api.repository"}),
        ("SECRET@git.invalid/r", "token@git.invalid/r", set()),
        (", near: tool", "", {"field.repositories.near.repository"}),
        ("model: j", "model: k", {"field.judge.model"}),
        ("at_once: 4", "at_once: 9", set()),
        ("SECRET-4]", "four, five]", {"field.calibration.raters"}),
        ("k: 3", "k: 5", {"review.k"}),
        ("{file: b.txt}", "{file: a.txt}", {"review.corpus.1.file.1"}),
        ("example/shop", "example/till", {"review.corpus.2.github"}),
        ("temperature: 0.1", "temperature: 1", {"review.models.e.prices.temperature"}),
        ("--api-key SECRET", "--quantization awq", {"models.served.serve.flags"}),
        ("AGENT: agent", "AGENT: other-agent", {"models.own.mounts"}),
        ("gpus: 1", "gpus: 8", set()),
        ("model: s,", "model: s, chain: false,", set()),
        ("model: s,", "model: s, chain: true,", {"models.served.chain"}),
        ("dv8:", "carry: false\ndv8:", {"carry"}),
        ("ck, ", "", {"analyzers", "ck", "ck.java", "ck.minutes"}),
    ],
)
def test_only_what_can_change_a_result_deviates(protocol, old, new, deviating):
    assert old in STUDY
    rows = compare(protocol(STUDY.replace(old, new)), frozen(protocol()))
    assert {row["item"] for row in rows if row["deviates"]} == deviating


@pytest.mark.parametrize("sample", ["1", "2"])
@pytest.mark.parametrize(("verify", "told"), [("suite", {"verify": "false"}), ("false", {})])
def test_a_freeze_from_before_verification_had_it_off(protocol, root, sample, verify, told):
    earlier = FrozenProtocol.read(root / f"tests/stored/{sample}/study.frozen.json")
    rows = compare(protocol(f"{STUDY}verify: {verify}"), earlier)
    new = [row for row in rows if re.search("verify|test_limits|build|jdk|maven", row["item"])]
    assert {row["item"]: row["frozen"] for row in new if row["deviates"]} == told
    assert (len(new) > 1) == bool(told)


@pytest.mark.parametrize("sample", ["1", "2", "3"])
@pytest.mark.parametrize(
    ("old", "new", "deviating"),
    [
        ("", "", set()),
        ("dv8:", "carry: false\ndv8:", set()),
        ("model: s,", "model: s, chain: true,", {"models.served.chain"}),
    ],
)
def test_a_freeze_from_before_chains_had_none_and_says_nothing_of_carrying(
    protocol, root, sample, old, new, deviating
):
    earlier = FrozenProtocol.read(root / f"tests/stored/{sample}/study.frozen.json")
    rows = compare(protocol(STUDY.replace(old, new)), earlier)
    told = {row["item"] for row in rows if row["deviates"]}
    assert {item for item in told if re.search("carry|chain", item)} == deviating


@pytest.mark.parametrize(("scan", "deviates"), [("by_file", True), ("whole", False)])
def test_a_freeze_from_before_scans_by_file_had_whole_ones(protocol, root, scan, deviates):
    earlier = FrozenProtocol.read(root / "tests/stored/1/study.frozen.json")
    earlier.protocol.settings["sonarqube.minutes"] = "30.0"
    rows = compare(protocol(f"{STUDY}sonarqube: {{scan: {scan}}}"), earlier)
    assert [row["deviates"] for row in rows if row["item"] == "sonarqube.scan"] == [deviates]


def test_ones_own_server_keeps_the_scanner_of_an_earlier_freeze(protocol, root):
    earlier = FrozenProtocol.read(root / "tests/stored/1/study.frozen.json")
    earlier.protocol.tools["sonarqube.scanner"] = "7.3.0.5189"  # as version 0.1.0 wrote it
    own = protocol(f"{STUDY}sonarqube: {{server: 'https://sonar.invalid', token_env: SONAR}}")
    told = {row["item"]: row["deviates"] for row in compare(own, earlier)}
    assert (told["sonarqube.scanner"], told["sonarqube.newer_scanner"]) == (False, None)


def test_another_pin_among_an_agents_packages_deviates(protocol, root, tmp_path, monkeypatch):
    shutil.copytree(root / "envs", tmp_path / "envs")
    shutil.copy(root / "Snakefile", tmp_path)
    monkeypatch.setattr("agentdebt.study.protocol.versions.WORKFLOW", tmp_path)
    earlier = frozen(protocol())
    with (tmp_path / "envs/mini-swe-agent.lock").open("a") as lock:
        lock.write("another==1.0\n")
    assert [row["item"] for row in compare(protocol(), earlier) if row["deviates"]] == ["agentdebt"]


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda text: text[:-40], "is damaged"),
        (lambda text: text.replace('"0.05"', '"0.1"'), "was edited"),
        (lambda text: "", "is damaged"),
        (lambda text: "[]", "is damaged"),
        (lambda text: text.replace('"format": 3', '"format": 4'), "a later agentdebt"),
    ],
)
def test_a_damaged_file_is_refused_but_not_one_saved_another_way(
    protocol, tmp_path, damage, problem
):
    file, record = tmp_path / "frozen.json", frozen(protocol())
    record.write(file)
    text = file.read_text()
    file.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert FrozenProtocol.read(file) == record
    file.write_text(damage(text))
    with pytest.raises(UserError, match=problem):
        FrozenProtocol.read(file)


def test_freezing_then_deviating(tmp_path):
    folder = tmp_path / "own study"
    folder.mkdir()
    generate(folder, seed=3, domains=[d for d in DOMAINS if d.name == "kitchen"], releases=4)
    spare, *issues = read_lines(folder / "kitchen.jsonl")
    write_lines(folder / "kitchen.jsonl", issues)
    (folder / "study.yaml").write_text(
        "projects: {kitchen: {repository: kitchen.git, issues: {file: kitchen.jsonl}}}\n"
        "verify: false\n"
        "models: {m: {agent: recorded, predictions: synthetic-peer.jsonl, test_results: m.json}}"
    )
    (folder / "m.json").write_text(json.dumps({"resolved": [issues[0]["instance_id"].upper()]}))
    file = folder / "study.frozen.json"

    said = command("agentdebt", folder, "freeze", "study.yaml", "--config", "alpha=0.01").stdout
    written = file.read_bytes()
    assert f"SHA-256: {hashlib.sha256(written).hexdigest()}" in said
    assert "recorded predictions of m." in said
    again = command("agentdebt", folder, "freeze", "study.yaml")
    assert (again.returncode, file.read_bytes()) == (1, written)
    assert "rename that file" in again.stdout

    as_frozen = TABLE, "results/test_results/m.parquet", "--config", "alpha=0.01"
    assert "deviates" not in run(folder, "study.yaml", *as_frozen)
    assert set(table(folder, "protocol")["deviates"]) == {False}
    passed = pd.read_parquet(folder / as_frozen[1]).to_numpy().tolist()
    assert passed == [[issues[0]["instance_id"], "kitchen", True]]
    assert "Nothing to be done" in run(folder, "study.yaml", *as_frozen)

    reworded = [issue | {"problem_statement": "Mend it."} for issue in issues[2:5]]
    write_lines(folder / "kitchen.jsonl", [spare, *reworded, *issues[5:]])
    assert "protocol in kitchen (sample), alpha (settings);" in run(folder, "study.yaml", TABLE)
    sample, alpha = table(folder, "protocol", deviates=True).itertuples()
    assert (alpha.value, alpha.frozen) == ("0.05", "0.01")
    assert (sample.value[:8], sample.frozen[:8]) == ("10 tasks", "11 tasks")
    assert sample.value.endswith("1 added, 2 removed, 3 changed")

    other = tmp_path / "other"
    shutil.copytree(folder, other, ignore=shutil.ignore_patterns("results", ".snakemake"))
    run(other, "study.yaml", TABLE)
    assert (other / TABLE).read_bytes() == (folder / TABLE).read_bytes()

    file.write_bytes(written[:-40])
    failed = command("agentdebt", folder, "run", "study.yaml", TABLE)
    assert failed.returncode
    assert "study.frozen.json is damaged" in failed.stdout
    file.unlink()
    run(folder, "study.yaml", TABLE)
    assert table(folder, "protocol")[["frozen", "deviates", "frozen_at"]].isna().all(axis=None)


def test_an_edit_to_a_servers_script_deviates(protocol, tmp_path):
    study = STUDY.replace("gpus: 1", f"command: sh {tmp_path}/serve.sh")
    (tmp_path / "serve.sh").write_text("serve one")
    then = frozen(protocol(study))
    (tmp_path / "serve.sh").write_text("serve two")
    rows = compare(protocol(study), then)
    assert [row["item"] for row in rows if row["deviates"]] == ["models.served.serve.files"]


def test_what_an_earlier_format_could_not_hold_is_neither_a_deviation_nor_none(protocol):
    now, then = protocol(STUDY.replace("window: 90", "window: 7")), protocol()
    then.settings = {key: own for key, own in then.settings.items() if "field." not in key}
    earlier = frozen(then).model_copy(update={"format": 1})
    assert {row["item"]: row["deviates"] for row in compare(now, earlier)}["field.window"] is None


def test_a_study_without_projects(tmp_path):
    def write(**more):
        settings = {"synthetic": {"folder": "made"}}
        settings["field"] = {"repositories": {"buoy": "made/buoy.git"}} | more
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(settings))

    write(window=90, baseline=20, seed=1)
    assert command("agentdebt", tmp_path, "freeze", "study.yaml").returncode == 0
    write(window=7, baseline=20, seed=1)
    said = run(tmp_path, "study.yaml", "results/field.html")
    assert "deviates from its frozen protocol in field.window (settings);" in said
    page = (tmp_path / "results/field.html").read_text()
    assert "<code>field.window</code> was 90, and is 7." in page

    write(window=7, baseline=1, seed=20)  # Snakemake itself sees the same two values.
    due = run(tmp_path, "study.yaml", "results/field/summary.csv", "--dry-run")
    assert "field_compare" in due
