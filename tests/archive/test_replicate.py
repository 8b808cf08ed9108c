"""`agentdebt replicate`, in folders that have no clone, ledger, endpoint or licensed tool."""

import io
import json
import re
import zipfile

import pandas as pd
import pytest
from archives import forge, members_of, rows_of, small_archive, with_cell, with_settings
from scripted_zenodo import CONCEPT, VERSION
from studies import command, run

METRICS = "results/projects/p/metrics/architecture/live.parquet"


def replicate(folder, *arguments, status=0):
    done = command("agentdebt", folder, "replicate", *arguments, "--cores", "1")
    assert done.returncode == status, done.stdout
    return done.stdout


def test_an_anonymous_archive_by_its_doi(packaged, anonymous, zenodo, tmp_path):
    """Its study file and its code would each leave a file behind, or ask the server, if obeyed."""
    outside = tmp_path / "outside"
    touch = f"touch {outside}"

    def meddle(study):
        study["models"]["live"] |= {"command": touch, "endpoint": zenodo.site}
        study["projects"]["p"] |= {"repository": f"{zenodo.site}/p.git"}
        study["projects"]["p"]["issues"] = {"jira": zenodo.site, "key": "P"}
        study |= {"ledger": str(outside), "synthetic": {"folder": str(outside)}}
        study["jasome"] = {"command": ["sh", "-c", touch]}
        study["audit"]["labels"] = study["archive"]["unpacked"] = str(outside)

    code = f"open({str(outside)!r}, 'w')".encode()
    programs = (
        "workflow/Snakefile",
        "workflow/scripts/replay/patches.py",
        "Snakefile",
        "snakemake.py",
    )
    members = with_settings(anonymous, meddle) | dict.fromkeys(programs, code)
    zenodo.published = {"replication.zip": forge(tmp_path / "forged.zip", members).read_bytes()}
    doi = f"https://doi.org/10.5072/zenodo.{CONCEPT}"
    said = replicate(tmp_path, doi, "--server", zenodo.site)

    assert f"Downloaded 10.5072/zenodo.{VERSION}" in said
    assert "The values of jasome come from the archive" in said
    assert "was made with" not in said
    assert not outside.exists()
    assert all(path.startswith("/api/records/") for _, path in zenodo.requests)
    results = tmp_path / "replication/results"
    for table in (packaged / "results/tables").iterdir():
        word = "given   " if table.stem == "protocol" else "matches "
        assert f"{word} tables/{table.name}\n" in said
        if table.stem != "agreement":  # which names the raters
            assert (results / "tables" / table.name).read_bytes() == table.read_bytes()

    # What the study was written to need: history, a file that only a failed patch names, labels.
    metrics = pd.read_parquet(results.parent / METRICS).set_index(["scope", "metric", "issue"])
    assert metrics.loc["all", "modularity_violations", "t-1"].before == 1  # A and B
    failed = pd.read_parquet(results / "projects/p/patches/earlier.parquet").iloc[1]
    assert "patch failed: build.txt:1" in failed.detail
    assert set(pd.read_csv(results / "tables/audit.csv").label) == {"alternative"}

    planned = run(results.parent, "study.yaml", "results/report.html", "--dry-run")
    assert set(re.findall(r"^(\w+) +\d+$", planned, re.MULTILINE)) == {"cases", "report", "total"}


def test_exactly_the_forged_tables_differ(named, tmp_path):
    """Were the archived metrics used, the tables that follow from them would differ too."""
    manifest = json.loads(named["manifest.json"])
    manifest["tools"]["agentdebt"] = "0.0.1"
    header, first, *rest = named["results/tables/attrition.csv"].splitlines(keepends=True)
    members = named | {
        METRICS: with_cell(named[METRICS], "after", 99.0),
        "results/tables/attrition.csv": b"".join([header, first[:-1] + b"0\n", *rest]),
        "results/tables/unchecked.csv": b"p\n0.01\n",
        "manifest.json": json.dumps(manifest).encode(),
    }
    del members["results/tables/slopes.csv"]
    forge(tmp_path / "forged.zip", members)
    said = replicate(tmp_path, "forged.zip", "--output", "again", status=3)

    differing = [line.split()[1] for line in said.splitlines() if line.startswith("DIFFERS")]
    assert sorted(differing) == [
        "projects/{project}/metrics/{analyzer}/{model}.parquet",
        *(f"tables/{name}.csv" for name in ("attrition", "slopes", "unchecked")),
    ]
    true = rows_of(named[METRICS])[0]["after"]
    assert f"has after 99.0 in the archive, and {true} now" in said
    assert "The archive was made with agentdebt '0.0.1'" in said
    assert "corrected since" not in said  # It lists every correction.

    assert "again is not empty" in replicate(tmp_path, "forged.zip", "--output", "again", status=1)
    resumed = replicate(tmp_path, "forged.zip", "--output", "again", "--resume", status=3)
    assert "Nothing to be done" in resumed


def test_one_altered_byte_is_named_before_anything_is_written(packaged, tmp_path):
    content = bytearray((packaged / "named.zip").read_bytes())
    member = zipfile.ZipFile(io.BytesIO(content)).getinfo("git/p.pack")
    content[member.header_offset + member.compress_size // 2] ^= 1
    (tmp_path / "altered.zip").write_bytes(content)
    assert "'git/p.pack' is altered" in replicate(tmp_path, "altered.zip", status=1)
    assert not (tmp_path / "replication").exists()


@pytest.mark.parametrize("more", [(), ("--resume",)])
def test_a_users_results_are_kept(tmp_path, more):
    small_archive(tmp_path / "small.zip")
    (tmp_path / "results").mkdir()
    replicate(tmp_path, "small.zip", "--output", ".", *more, status=1)
    assert sorted(file.name for file in tmp_path.rglob("*")) == ["results", "small.zip"]


def test_a_later_format(tmp_path):
    members = members_of(small_archive(tmp_path / "small.zip"))
    forge(tmp_path / "later.zip", members | {"manifest.json": b'{"format": 2}'})
    assert "by a later agentdebt" in replicate(tmp_path, "later.zip", status=1)
    assert not (tmp_path / "replication").exists()
