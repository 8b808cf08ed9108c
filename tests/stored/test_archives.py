"""Synthetic archives as version 0.1.0 packaged them, but for their copy of the workflow.

In `replay`, one of two recorded patches needs fuzz, which that version did not forgive. Its study
lists instances and gives no cutoff, and so lost a third one to the default. In `tested`, a
model has imported test results.
"""

import io
import re
from pathlib import Path

import pandas as pd
import pyarrow.parquet
import pytest
from archives import forge, members_of
from studies import command, table

from agentdebt.archive.corrections import CORRECTIONS
from agentdebt.archive.edition import Dictionary
from agentdebt.archive.replica import Replica
from agentdebt.study.tables import all_tables

ARCHIVES = Path(__file__).with_name("archives")


def replicate(folder, archive, status):
    done = command("agentdebt", folder, "replicate", archive, "--cores", "1")
    assert done.returncode == status, done.stdout
    return done.stdout


def test_review_matches(tmp_path):
    said = replicate(tmp_path, ARCHIVES / "0.1.0-review.zip", status=0)
    assert "matches  review/quality.csv" in said
    assert "pip install" not in said


def test_the_archived_version_of_a_review_study_is_installed_with_its_extra(tmp_path):
    replica, archive = Replica(tmp_path), ARCHIVES / "0.1.0-review.zip"
    replica.set_up(archive, "seal")
    source = tmp_path / "from-archive/workflow"
    install = f"install -c {source}/requirements-dev.lock '{source}[review]'"
    assert f'  "$archived/bin/pip" {install}' in replica.how_to_install(archive)


def test_imported_results_match_though_their_variant_has_more_scopes_now(tmp_path):
    said = replicate(tmp_path, ARCHIVES / "0.1.0-tested.zip", status=0)
    assert "matches  tables/tests.csv" in said
    assert "later    tables/verification.csv" in said
    assert "verified.parquet" not in said
    folder = tmp_path / "replication"
    assert set(table(folder, "tests", variant="passing", scope="production")["n"]) == {0, 1}
    assert "compiling" not in set(table(folder, "tests")["variant"])
    verdicts = pd.read_parquet(folder / "results/projects/p/verification/scripted.parquet")
    assert list(verdicts["verdict"]) == ["passes", "fails", "unknown"]


def test_only_an_earlier_archive_may_lack_the_variants_of_other_scopes(tmp_path, root):
    def later(dictionary):
        (tmp_path / "DICTIONARY.md").write_bytes(dictionary)
        return list(map(Dictionary(tmp_path).is_later_row, rows))

    rows = [
        {"variant": "per_kloc", "scope": "production"},
        {"variant": "by_lines", "scope": "production", "scope_before": "production"},
        {"variant": "by_lines", "scope": "production"},
        {"variant": "registered", "scope": "production", "scope_before": "all"},
        {"variant": "per_kloc", "scope": "all"},
    ]
    assert later(members_of(ARCHIVES / "0.1.0-tested.zip")["DICTIONARY.md"]) == [1, 1, 0, 0, 0]
    assert not any(later((root / "docs/reference/tables.md").read_bytes()))


def test_a_corrected_fault_is_named_with_the_way_to_the_archived_version(tmp_path):
    said = replicate(tmp_path, ARCHIVES / "0.1.0-replay.zip", status=3)
    assert "has status 'unappliable' in the archive, and 'applied' now" in said
    causes = said.partition("can change the archive's numbers")[2]
    assert "SWE-bench's harness applies was called unappliable" in causes
    assert "None of them explains" not in said
    source = tmp_path / "replication/from-archive/workflow"
    assert f'/bin/pip" install -r {source}/requirements.lock {source}\n' in said
    counts = table(tmp_path / "replication", "attrition", model="scripted")
    assert dict(zip(counts["reason"], counts["count"], strict=True)) == {
        "applied": 2,
        "after_cutoff": 1,
    }


def still_earlier(members, lacking):
    """As from a version that had neither these columns nor, where none is named, these tables."""
    sections = members["DICTIONARY.md"].decode().split("\n## ")
    for path, column in lacking.items():
        (at,) = (n for n, section in enumerate(sections) if section.startswith(f"`{path}`"))
        sections[at] = re.sub(rf"\| {column} \|.*\n", "", sections[at]) if column else ""
        pattern = re.compile(re.sub(r"{\w+}", "[^/]+", f"results/{path}"))
        for name in list(filter(pattern.fullmatch, members)):
            old, new = io.BytesIO(members.pop(name)), io.BytesIO()
            if column and name.endswith(".csv"):
                pd.read_csv(old, dtype=str).drop(columns=column).to_csv(new, index=False)
            elif column:
                pyarrow.parquet.write_table(pyarrow.parquet.read_table(old).drop(column), new)
            members |= {name: new.getvalue()} if column else {}
    return members | {"DICTIONARY.md": "\n## ".join(sections).encode()}


def test_field_matches_without_the_tables_and_columns_that_came_later(tmp_path):
    lacking = {
        "field/balance.csv": None,
        "field/summary.csv": "median",
        "field/parts/{part}/smells.parquet": None,
        "field/smells.parquet": None,
        "field/parts/{part}/pull_requests.parquet": "title",
        "field/pull_requests.parquet": "title",
    }
    members = still_earlier(members_of(ARCHIVES / "0.1.0-field.zip"), lacking)
    said = replicate(tmp_path, forge(tmp_path / "earlier.zip", members), status=0)
    assert "later    field/balance.csv" in said
    assert "matches  field/summary.csv" in said
    assert "matches  field/pair_calibration.csv" in said


@pytest.mark.parametrize("correction", CORRECTIONS, ids=lambda correction: correction.name)
def test_a_correction_has_its_own_name_and_patterns_that_name_tables(correction):
    assert [own for own in CORRECTIONS if own.name == correction.name] == [correction]
    paths = [own.path for own in all_tables()]
    for pattern in (*correction.first, *correction.following):
        assert correction._replace(first=(pattern,)).begins_in(paths), pattern
    assert not correction.explains(["tables/tests.csv"]) or "tables/tests.csv" in correction.first
