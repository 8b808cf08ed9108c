"""The `archive` section, and what is left of a study's settings and secrets."""

from pathlib import Path

import pytest
import yaml

from agentdebt.archive.analyzers import taken_analyzers
from agentdebt.archive.metadata import describe
from agentdebt.archive.privacy import Privacy
from agentdebt.archive.study_files import as_yaml, published, read_archived, replica
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.replay.tables.stages import ISSUES
from agentdebt.study.load import load_study
from agentdebt.study.protocol import settings as protocol
from agentdebt.study.schema import Study

EVERYTHING = """
projects:
  a:
    repository: https://user:private-password@example.invalid/a.git?token=private
    issues: {jira: "https://example.invalid", key: A, token_env: PRIVATE, email: private@a.invalid}
    releases: {file: /private/folder/releases.csv, repo: "o#a"}
    roles: {test: ["it/*"]}
    build: {jdk: 11, command: /private/gradle --offline test, mounts: [/private/libraries]}
  b:
    repository: file:///private/b
    issues: {file: "https://example.invalid/private.csv?signature=private-0123456789abcdef"}
models:
  m: {agent: command, model: x, command: private, endpoint: "http://private", repetitions: 2,
      mounts: {AGENT: /private/agent}, test_results: /private/results.json}
  r: {agent: recorded, predictions: /private/r.jsonl}
attempts: {prompt: /private/prompt.yaml, sampling: {temperature: 0.5}}
analyzers: [pmd, ck, sonarqube, understand, dv8]
pmd: {ruleset: /private/rules.xml}
sonarqube: {server: "https://private.invalid", token_env: PRIVATE}
understand: {command: [/private/und, --key, private]}
dv8: {exports: /private/exports}
squad: {ck: /private/ck.csv, names: {a: "o#a", b: "o#b"}}
sample: {issues: {margin: 0.1}, repositories: 1, seed: 5}
audit: {size: 9, labels: /private/labels, seed: 6}
field:
  repositories:
    c: {repository: /private/c, github: o/c, branch: develop}
    d: {repository: "https://private:private@example.invalid/d", github: o/d}
  aidev: /private/aidev
  api: https://private.invalid/api/v3
  token_env: PRIVATE
  judge: {model: x, endpoint: "http://private", api_key_env: PRIVATE, repetitions: 2}
  calibration: {raters: [private-1, private-2], labels: /private/pairs}
  baseline: 7
review:
  corpus: [{file: /private/reviews.json, model_labelled: true}, {github: private/e}]
  api: https://private.invalid/api/v3
  token_env: PRIVATE
  encoder: /private/encoder
  qdrant: {url: "http://private", api_key_env: PRIVATE}
  models: {e: {model: x, endpoint: "http://private", api_key_env: PRIVATE}}
  depths: [2]
  judge: {model: x, endpoint: "http://private"}
  calibration: {raters: [private-1, private-2], labels: /private/reviews}
  webhook: {repositories: private/e, secret_env: PRIVATE}
ledger: /private/ledger
verify: tests
test_limits: {seconds: 5}
alpha: 0.01
equivalence: 0.3
cutoff: null
"""


@pytest.fixture
def study():
    return Study.model_validate(yaml.safe_load(EVERYTHING))


def test_the_published_file_keeps_the_settings_and_nothing_private(study, tmp_path):
    text = as_yaml(published(study))
    assert "private" not in text.lower()
    (tmp_path / "study.yaml").write_text(text)
    archived = read_archived(tmp_path)
    assert archived.projects["a"].repository == "https://example.invalid/a.git"
    assert (archived.projects["a"].build.jdk, archived.test_limits.seconds) == (11, 5)
    assert archived.attempts.sampling.temperature == 0.5
    assert {"sonarqube", "understand", "dv8"} < taken_analyzers(archived, tmp_path).keys()
    assert "ck" not in taken_analyzers(archived, tmp_path)


@pytest.mark.parametrize(("kept", "scan"), [("  scan: by_file\n", "by_file"), ("", "whole")])
def test_an_archive_from_before_scans_by_file_had_whole_ones(study, tmp_path, kept, scan):
    text = as_yaml(published(study)).replace("  scan: by_file\n", kept)
    (tmp_path / "study.yaml").write_text(text)
    assert replica(read_archived(tmp_path), tmp_path)["sonarqube"]["scan"] == scan


def test_the_protocol_names_no_key_place_or_rater(study):
    items = protocol.settings(study).items()
    named = [item for item, value in items if "private" in value.lower()]
    assert named == ["review.corpus.2.github"]  # as in each comment's id


def test_of_a_served_model_only_the_flags_that_bear_on_its_answers_are_published(tmp_path):
    serve = {"command": "vllm serve /private/weights --api-key private --dtype=float16", "gpus": 8}
    serve["flags"] = "--tool-call-parser hermes --reasoning-parser private/own.py"
    settings = yaml.safe_load(EVERYTHING)
    settings["models"] = {"s": {"agent": "opencode", "model": "scripted", "serve": serve}}
    (tmp_path / "study.yaml").write_text(text := as_yaml(published(Study(**settings))))
    assert "private" not in text.lower()
    archived = read_archived(tmp_path)
    assert archived.served["s"].flags == "--dtype=float16 --tool-call-parser hermes"
    assert " serve:" not in as_yaml(replica(archived, Path("from-archive")))


def test_the_replica_keeps_the_analysis_and_names_no_place(study):
    text = as_yaml(replica(study, Path("from-archive")))
    assert "private" not in text.lower()
    assert "://" not in text.replace("https://withheld.invalid", "")
    again = Study.model_validate(yaml.safe_load(text))
    assert not again.live
    assert (again.verify, again.projects["a"].build.command) == ("tests", None)
    assert (again.authors, again.tested) == (["human", "m", "r", "m~2"], ["m"])
    assert (again.alpha, again.equivalence, again.cutoff) == (0.01, 0.3, None)
    assert (again.sample, again.audit.size, again.audit.seed) == (study.sample, 9, 6)
    assert (again.field.reference, again.field.baseline) == ("human", 7)
    assert (list(again.field.parts), again.field.judge.repetitions) == (["c", "d"], 2)
    assert (again.review.ks, again.review.routes) == ([0, 2, 3], {"default": "e"})
    assert again.projects["a"].roles.test == ["it/*"]


def test_each_key_of_a_study_is_archived_or_known_to_change_no_result(study):
    """A new key must be added to `study_files`, or a replication would take its default."""
    tools = {"codescene", "jasome"}  # which this study does not choose
    incidental = {"budget", "ledger", "batches", "synthetic"}
    assert Study.model_fields.keys() - published(study).keys() == tools | incidental
    unpublished = type(study.field).model_fields.keys() - published(study)["field"].keys()
    assert unpublished == {"token_env", "date_order", "clones"}  # The last is not set here.
    unpublished = type(study.review).model_fields.keys() - published(study)["review"].keys()
    assert unpublished == {"api", "token_env", "encoder", "qdrant", "comments", "webhook"}


@pytest.mark.parametrize("key", ["private-password", "private-0123456789abcdef", "from-variable"])
def test_a_key_that_results_depend_on_stops_the_packaging(study, tmp_path, monkeypatch, key):
    monkeypatch.setenv("PRIVATE", "from-variable")
    privacy, file = Privacy(study, tmp_path / "study.yaml"), tmp_path / "issues.parquet"
    ISSUES.write([{"issue": "1", "labels": ["a", f"{key[1:]} {key}", "z"]}], file)
    assert key.encode() not in file.read_bytes()
    with pytest.raises(UserError, match=r"issues\.parquet would hold one of the study's keys"):
        privacy.check_file("issues.parquet", file)
    with pytest.raises(UserError, match="would hold"):
        privacy.check("split", [key[:5].encode(), key[5:].encode()])


def test_a_path_that_results_depend_on_is_reported(study, tmp_path, warnings):
    privacy = Privacy(study, tmp_path / "study.yaml")
    privacy.check("harmless", [b"/private"])
    privacy.check("patch", [b"+ // see /private/agent/notes"])
    privacy.warn_of_paths()
    assert "names a folder of this machine in patch, where" in warnings()[0]


def test_no_creator_licence_or_date_is_made_up(study, warnings):
    citation = yaml.safe_load(describe(study, [], synthetic=False)["CITATION.cff"])
    assert citation["authors"] == [{"name": "Anonymous"}]
    assert not {"license", "date-released"} & citation.keys()
    assert "set `archive.creators`, `archive.license`, `archive.date`" in warnings()[0]


@pytest.mark.parametrize(
    ("section", "problem"),
    [
        ("{license: CC-BY}", "one SPDX identifier"),
        ("{license: MIT OR Apache-2.0}", "one SPDX identifier"),
        ("{date: 2020}", "not a date"),
        ("{creators: [{name: Creator One, orcid: 0000-0000-0000-0002}]}", "check digit"),
        ("{creators: [{name: 'One,'}]}", "Family, Given"),
    ],
)
def test_a_mistake_in_the_section(tmp_path, section, problem):
    file = tmp_path / "study.yaml"
    file.write_text(f"projects: {{p: {{repository: ., issues: {{file: .}}}}}}\narchive: {section}")
    with pytest.raises(UserError, match=f"line 2 .*{problem}"):
        load_study(file)
