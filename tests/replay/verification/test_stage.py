"""The stage `verification` through real Snakemake and Maven, on four synthetic tasks."""

import re
import socket
from types import SimpleNamespace

import pyarrow.parquet
import pytest
import yaml
from studies import command, rules_run, run

from agentdebt.core.runtime.tools import install
from agentdebt.demo.domains import ASTRAY, DOMAINS, PEER
from agentdebt.demo.study import generate

pytestmark = pytest.mark.tools

VERIFIED = "results/projects/kitchen/verified.parquet"
MIRROR = """<settings><mirrors><mirror>
<id>closed</id><mirrorOf>*</mirrorOf><url>http://127.0.0.1:{}/</url>
</mirror></mirrors></settings>"""


def write_study(folder, models, **settings):
    """It says nothing of `verify`. `models` names each one's predictions."""
    study = {
        "projects": {"kitchen": {"repository": "kitchen.git", "issues": {"file": "kitchen.jsonl"}}},
        "models": {m: {"agent": "recorded", "predictions": f"{models[m]}.jsonl"} for m in models},
        "analyzers": ["syntax"],
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study | settings))
    return "study.yaml"


def cache_without_libraries(root, folder):
    """A user's cache that shares the installed tools. The link to its JDK is returned."""
    (tools := folder / "agentdebt/tools").mkdir(parents=True)
    for name in ("sandbox", "maven", "jdk-8"):
        prefix = install(root / f"envs/{name}.yaml")
        (link := tools / prefix.name).symlink_to(prefix)
    return link


def rows_of(folder):
    """Each author's rows, by issue."""
    rows = {}
    for row in pyarrow.parquet.read_table(folder / VERIFIED).to_pylist():
        rows.setdefault(row.pop("model"), {})[row["issue"]] = row
    return rows


def verdicts_as_planted(runs, rows, model):
    planted = {own.issue: own.verdict for own in runs.planted if own.model == model}
    assert {issue: row["verdict"] for issue, row in rows[model].items()} == planted
    return set(planted.values())


@pytest.fixture(scope="module")
def runs(root, tmp_path_factory):
    """What five runs left. Only `fetch`, the second, can reach a repository of packages."""
    folder, home = tmp_path_factory.mktemp("study"), tmp_path_factory.mktemp("home")
    kitchen = [domain for domain in DOMAINS if domain.name == "kitchen"]
    left = SimpleNamespace(planted=generate(folder, 21, kitchen, releases=2))
    jdk = cache_without_libraries(root, home)
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))  # It never listens, and no one else can take its port.
        left.mirror = f"127.0.0.1:{closed.getsockname()[1]}"
        (settings := home / "settings.xml").write_text(MIRROR.format(closed.getsockname()[1]))
        patch.setenv("XDG_CACHE_HOME", str(home))
        study = write_study(folder, {PEER: PEER})

        with patch.context() as offline:
            offline.setenv("MAVEN_ARGS", f"--settings {settings}")
            left.failure = command("agentdebt", folder, "run", study, VERIFIED)
        left.after_failure = [*folder.glob(VERIFIED), *folder.glob("resources/cache/builds/*/*")]
        left.fetching = rules_run(run(folder, study, "fetch"))

        patch.setenv("MAVEN_ARGS", f"--settings {settings}")
        left.planned = run(folder, study, "--dry-run")
        left.verifying = rules_run(run(folder, study, VERIFIED))
        left.first = rows_of(folder)
        run(folder, write_study(folder, {PEER: PEER, ASTRAY: ASTRAY}), VERIFIED)
        left.with_a_new_model = rows_of(folder)

        jdk.unlink()  # From here on the JDK counts as installed, and has no compiler and no JVM.
        jdk.mkdir()
        (jdk / ".installed").touch()
        models = {PEER: PEER, ASTRAY: ASTRAY, "copy": ASTRAY}
        study = write_study(folder, models, batches={"verification_jobs": 3})
        left.regrouping = rules_run(run(folder, study, VERIFIED))
        left.regrouped = rows_of(folder)
    return left


def test_a_failed_download_fails_the_job_and_is_no_verdict(runs):
    assert runs.failure.returncode == 1
    assert "Maven could not download what the build needs" in runs.failure.stdout
    assert runs.mirror in runs.failure.stdout
    assert [file for file in runs.after_failure if file.suffix != ".lock"] == []


def test_it_is_part_of_a_plain_run(runs):
    assert re.search(r"^verified +1$", runs.planned, re.MULTILINE)


def test_after_fetch_it_needs_no_repository_of_packages(runs):
    assert (runs.fetching["builds"], runs.fetching["verify_share"]) == (1, 0)
    assert (runs.verifying["builds"], runs.verifying["verified"]) == (0, 1)
    for author in ("human", PEER):
        assert verdicts_as_planted(runs, runs.first, author) == {"passes", "compiles"}


def test_a_new_model_gets_its_verdicts_and_changes_no_others(runs):
    rows = runs.with_a_new_model
    assert verdicts_as_planted(runs, rows, ASTRAY) == {"regresses", "does_not_compile", "compiles"}
    assert rows == runs.first | {ASTRAY: rows[ASTRAY]}


def test_known_trees_need_no_compiler_under_another_name_or_in_other_jobs(runs):
    assert runs.regrouping["verify_share"] == 3
    assert runs.regrouped == runs.with_a_new_model | {"copy": runs.with_a_new_model[ASTRAY]}
