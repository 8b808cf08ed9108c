"""What `agentdebt run STUDY package` puts into an archive, and what it keeps out."""

import io
import json
import os
import shutil
import subprocess
import sys
import zipfile

import yaml
from archives import git, holders, members_of, opened
from studies import run
from tiny_study import ARCHIVE, IN_COMMAND, KEY, ORCID, PEOPLE, UNNEEDED, build


def test_it_holds_the_study_and_sha256sum_accepts_it(packaged, named, root, tmp_path):
    zipfile.ZipFile(packaged / "named.zip").extractall(tmp_path)
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=tmp_path)
    assert checked.count(b": OK") == len(named) - 1
    tables = [*packaged.glob("results/**/*.parquet"), *packaged.glob("results/tables/*")]
    with_less = {"reported", "issues", "commits", "verification"}
    for file in (*tables, packaged / "study.frozen.json"):
        archived = named[file.relative_to(packaged).as_posix()]
        name = (
            file.parent.name if file.match("verification/*") else file.name.removesuffix(".parquet")
        )
        assert (archived == file.read_bytes()) == (name not in with_less), file
    for name in (
        "Snakefile",
        "requirements.lock",
        "CHANGELOG.md",
        "envs/pmd.yaml",
        "src/agentdebt/cli/main.py",
        "profiles/default/config.yaml",
    ):
        assert named[f"workflow/{name}"] == (root / name).read_bytes()
    prompt = yaml.safe_load((root / "resources/prompt.yaml").read_text())
    assert yaml.safe_load(named["inputs/prompt.yaml"])["task"] == prompt["task"]
    assert b"both" in named[f"inputs/labels/{PEOPLE[3]}.csv"]
    assert b"tables/tests.csv" in named["DICTIONARY.md"]
    assert json.loads(named["manifest.json"])["tools"]["tree-sitter-java"] == "0.23.5"
    attempts = members_of(io.BytesIO(named["attempts/p/live.zip"]))
    assert b"+        return 5;" in attempts["t-2/patch.diff"]
    assert b"I am in [path]" in attempts["t-1/transcript.jsonl"]


def test_it_holds_only_the_git_objects_that_are_read(named, tmp_path):
    ((_, objects),) = opened({"p.pack": named["git/p.pack"]}, tmp_path)
    assert "class A {\n    int f() {\n        return 3;" in objects
    assert UNNEEDED not in objects
    assert "class Later" not in objects
    assert " commit " not in objects


def test_it_holds_no_key_and_no_local_path(packaged, named, root, tmp_path):
    (entry, *_) = packaged.glob("resources/ledger/attempts/*/*.zip")
    for private in (KEY, IN_COMMAND, str(packaged), "/home/someone"):
        assert holders(members_of(entry), tmp_path, private)
    endpoint = yaml.safe_load((packaged / "study.yaml").read_text())["models"]["live"]["endpoint"]
    private = KEY, IN_COMMAND, str(packaged), "/home/someone", str(root), sys.prefix, endpoint
    assert not holders(named, tmp_path, *private)


def test_an_anonymous_archive_names_nobody(named, anonymous, tmp_path):
    for name in (*PEOPLE, ORCID):
        mentions = [
            {own for own in holders(members, tmp_path, name) if not own.startswith("workflow/")}
            for members in (named, anonymous)
        ]
        # No archive has an address, or the rater's note that names the author.
        assert bool(mentions[0]) == (name not in PEOPLE[:2])
        assert not mentions[1]
    assert {n for n in anonymous if "labels/" in n} == {
        f"inputs/labels/rater-{n}.csv" for n in "12"
    }
    assert yaml.safe_load(anonymous["CITATION.cff"])["authors"] == [{"name": "Anonymous"}]


def test_its_metadata(named):
    citation = yaml.safe_load(named["CITATION.cff"])
    person = {"family-names": "One", "given-names": "Creator"}
    person |= {"affiliation": "Placeholder Institute", "orcid": f"https://orcid.org/{ORCID}"}
    assert citation["authors"] == [person, {"name": "Creator Group"}]
    assert (citation["license"], citation["date-released"]) == ("CC-BY-4.0", "2020-02-03")
    assert citation["abstract"].startswith("SYNTHETIC DATA")

    graph = {
        entity["@id"]: entity for entity in json.loads(named["ro-crate-metadata.json"])["@graph"]
    }
    descriptor, root = graph["ro-crate-metadata.json"], graph["./"]
    assert descriptor["conformsTo"] == {"@id": "https://w3id.org/ro/crate/1.1"}
    assert (descriptor["about"], root["@type"]) == ({"@id": "./"}, "Dataset")
    assert (root["name"], root["datePublished"]) == ("A <tiny> study", "2020-02-03")
    assert graph[root["license"]["@id"]]["name"] == "CC-BY-4.0"
    assert [graph[own["@id"]]["@type"] for own in root["author"]] == ["Person", "Organization"]
    for part in (own["@id"] for own in root["hasPart"]):
        assert graph[part]["@type"] == ("File" if part in named else "Dataset")
        assert any(name.startswith(part) for name in named)


def test_a_rebuild_elsewhere_from_the_ledger_has_the_same_bytes(packaged, tmp_path):
    """The clone is packed otherwise, and the time zone and the mode of new files are others."""
    derived = shutil.ignore_patterns("results", ".snakemake", "cache")
    elsewhere = shutil.copytree(packaged, tmp_path / "study", ignore=derived)
    git(packaged / "clone", "-c", "pack.compression=1", "repack", "-adF", "--window=0", "--quiet")
    before = os.umask(0o077)
    try:
        build(elsewhere, ARCHIVE, TZ="XYZ-11")
    finally:
        os.umask(before)
    rebuilt, first = elsewhere / ARCHIVE, packaged / "named.zip"
    assert members_of(rebuilt) == members_of(first)
    assert rebuilt.read_bytes() == first.read_bytes()

    planned = run(elsewhere, "study.yaml", "package", "--dry-run")
    assert "Writing the report" in planned
    assert "The archive is at results/replication.zip" in planned
    assert "Packaging the study" not in planned
