import csv
import shutil

import pytest
from archives import members_of
from scripted_endpoint import say, serve
from scripted_zenodo import serve_zenodo
from studies import command
from tiny_study import ARCHIVE, PEOPLE, build, write_project, write_study


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1,localhost")


@pytest.fixture
def zenodo():
    with serve_zenodo() as state:
        yield state


@pytest.fixture(scope="session")
def packaged(tmp_path_factory):
    """The folder of the study, frozen, run, rated and packaged. Its endpoint is gone."""
    folder = tmp_path_factory.mktemp("packaged")
    write_project(folder)
    with serve(lambda _: say(f"I am in {folder}/clone.")) as endpoint:
        write_study(folder, endpoint.address)
        assert command("agentdebt", folder, "freeze", "study.yaml").returncode == 0
        build(folder, f"results/audit/handouts/{PEOPLE[3]}.csv")
    (folder / "labels").mkdir()
    with (folder / f"results/audit/handouts/{PEOPLE[3]}.csv").open() as blank:
        rows = "".join(f"{row['case']};both;Ask {PEOPLE[0]}\n" for row in csv.DictReader(blank))
    for rater in (PEOPLE[3], "another-placeholder"):
        (folder / f"labels/{rater}.csv").write_text(f"case;answer;note\n{rows}")
    build(folder, ARCHIVE)
    shutil.copy(folder / ARCHIVE, folder / "named.zip")
    return folder


@pytest.fixture(scope="session")
def named(packaged):
    return members_of(packaged / "named.zip")


@pytest.fixture(scope="session")
def anonymous(packaged):
    study = packaged / "study.yaml"
    before = study.read_text()
    study.write_text(before.replace("archive:\n", "archive:\n  anonymous: true\n"))
    build(packaged, ARCHIVE)
    study.write_text(before)
    return members_of(packaged / ARCHIVE)
