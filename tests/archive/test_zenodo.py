"""Uploads and downloads, against a scripted server. No test contacts Zenodo."""

import json
import shutil

import pytest
from archives import small_archive
from changing import Changing, edit_unseen
from scripted_zenodo import TOKEN, VERSION
from studies import command

from agentdebt.archive.zenodo import ZenodoRecord, create_draft, download, record_of
from agentdebt.core.runtime.user_messages import UserError

METADATA = {"upload_type": "dataset", "title": "T", "description": "D", "license": "mit"}
METADATA["creators"] = [{"name": "One, Creator"}]


def test_an_archive_that_is_out_of_date_is_not_uploaded(tmp_path, zenodo, monkeypatch):
    def upload(archive="results/replication.zip"):
        return command("agentdebt", study.folder, "upload", archive, "--server", zenodo.site)

    monkeypatch.setenv("ZENODO_TOKEN", TOKEN)
    study = Changing(tmp_path / "study")
    study.settings["archive"] = {"license": "CC-BY-4.0", "creators": [{"name": "One, Creator"}]}
    study.run("results/replication.zip", "--config", "alpha=0.01")
    assert upload().returncode == 0

    edit_unseen(study.folder / "m.jsonl", "kitchen-1", "kitchen-X")
    (link := tmp_path / "link.zip").symlink_to(study.folder / "results/replication.zip")
    assert "is out of date" in upload(link).stdout
    refused = upload()
    assert "results/replication.zip is out of date" in refused.stdout
    assert (refused.returncode, len(zenodo.drafts)) == (1, 1)
    assert upload(shutil.copy(study.folder / "results/replication.zip", tmp_path)).returncode == 0


def test_an_upload_is_a_draft(packaged, named, zenodo, monkeypatch):
    monkeypatch.setenv("ZENODO_SANDBOX_TOKEN", f"{TOKEN}\n")
    done = command(
        "agentdebt", packaged, "upload", "named.zip", "--sandbox", "--server", zenodo.site
    )
    assert f"The draft is at {zenodo.site}/deposit/7. It is not published" in done.stdout
    assert zenodo.requests == [
        ("POST", "/api/deposit/depositions"),
        ("PUT", "/api/files/bucket-7/replication.zip"),
    ]
    assert zenodo.stored == {"replication.zip": (packaged / "named.zip").read_bytes()}
    (metadata,) = zenodo.drafts
    assert metadata == json.loads(named[".zenodo.json"])
    assert (metadata["license"], metadata["creators"][0]["name"]) == ("cc-by-4.0", "One, Creator")


@pytest.mark.parametrize(
    ("token", "metadata", "problem"),
    [
        ("", METADATA, "ZENODO_TOKEN is not set"),
        (TOKEN, {"title": "T"}, "states no licence"),
        ("wrong-token", METADATA, "answered 401 (Not authorized.); give a token"),
        (TOKEN, METADATA | {"title": ""}, "(Validation error; metadata.title: Required.)"),
    ],
)
def test_an_upload_that_fails(tmp_path, zenodo, monkeypatch, token, metadata, problem):
    monkeypatch.setenv("ZENODO_TOKEN", token)
    small_archive(tmp_path / "small.zip", **metadata)
    done = command("agentdebt", tmp_path, "upload", "small.zip", "--server", zenodo.site)
    assert (done.returncode, zenodo.drafts) == (1, [])
    assert problem in done.stdout
    assert "-token" not in done.stdout


def test_a_file_that_arrives_damaged_or_is_asked_for_elsewhere(tmp_path, zenodo):
    archive = small_archive(tmp_path / "small.zip")
    zenodo.garble = lambda content: content[1:]
    with pytest.raises(UserError, match=r"stored other bytes .* Delete the draft at .*/deposit/7"):
        create_draft(zenodo.site, TOKEN, METADATA, archive)
    zenodo.bucket, zenodo.requests = zenodo.bucket.replace("127.0.0.1", "localhost"), []
    with pytest.raises(UserError, match="where the token does not go"):
        create_draft(zenodo.site, TOKEN, METADATA, archive)
    assert [method for method, _ in zenodo.requests] == ["POST"]


@pytest.mark.parametrize(
    ("name", "site"),
    [
        ("10.5281/zenodo.12", "https://zenodo.org"),
        ("DOI: 10.5281/ZENODO.12", "https://zenodo.org"),
        ("http://dx.doi.org/10.5281%2Fzenodo.12", "https://zenodo.org"),
        ("https://zenodo.org/records/12", "https://zenodo.org"),
        ("doi.org/10.5072/zenodo.12", "https://sandbox.zenodo.org"),
        ("https://sandbox.zenodo.org/record/12/", "https://sandbox.zenodo.org"),
    ],
)
def test_the_ways_to_name_a_record(name, site):
    assert record_of(name) == (site, "12")


def test_names_of_no_record():
    assert record_of("results/replication.zip") is None
    with pytest.raises(UserError, match="not a DOI of Zenodo"):
        record_of("10.1000/182")


def test_a_records_only_zip_is_taken_whatever_its_name(tmp_path, zenodo):
    zenodo.published = {"paper.pdf": b"paper", "../our study.zip": b"archive"}
    download(ZenodoRecord(zenodo.site, str(VERSION)), tmp_path / "new/replication.zip")
    assert [file.read_bytes() for file in tmp_path.rglob("*.zip")] == [b"archive"]


@pytest.mark.parametrize(
    ("number", "names", "garble", "problem"),
    [
        (VERSION + 1, [], bytes, "answered 404"),
        (VERSION, ["a.zip", "b.zip"], bytes, "has no open file replication.zip"),
        (VERSION, ["a.zip"], bytes.upper, "does not have its record's checksum"),
        (VERSION, ["a.zip"], lambda content: content * 2, "larger than its record says"),
    ],
)
def test_a_download_that_fails_leaves_nothing(tmp_path, zenodo, number, names, garble, problem):
    zenodo.published, zenodo.garble = dict.fromkeys(names, b"archive"), garble
    with pytest.raises(UserError, match=problem):
        download(ZenodoRecord(zenodo.site, str(number)), tmp_path / "replication.zip")
    assert not list(tmp_path.iterdir())
