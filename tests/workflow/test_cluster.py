"""What a cluster relies on, as far as it shows without one."""

import os
import subprocess
from pathlib import Path

from snakemake.api import SnakemakeApi
from snakemake.cli import parse_args
from snakemake.settings.types import ConfigSettings, ResourceSettings
from studies import command, run

from agentdebt.cli.workflow import snakemake_command

EVERYTHING = """
projects: {p: {repository: "https://example.org/p", issues: {file: "https://example.org/p.csv"}}}
models: {m: {agent: opencode, model: scripted, serve: {gpus: 8}}}
analyzers: [syntax, pmd, ck]
sample: {issues: 5}
audit: {}
synthetic: {folder: generated}
"""


def test_every_rule_that_works_asks_for_memory_and_time_and_for_more_on_a_retry(
    root, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    (study := tmp_path / "study.yaml").write_text(EVERYTHING)
    with SnakemakeApi() as api:
        settings = ResourceSettings(cores=1), ConfigSettings(configfiles=[study])
        workflow = api.workflow(*settings, snakefile=root / "Snakefile")._workflow
        working = {rule.name: rule for rule in workflow.rules if rule.script}
        assert {"attempt_served", "audit", "sample", "scan_batch"} <= working.keys()
        for name, rule in working.items():
            assert {"mem_mb", "runtime"} <= set(rule.resources.keys()), name
        # A group of those that wait for `plan` could be submitted before the attempts.
        assert {rule._group for rule in working.values()} == {None, "mining"}
        first, second = (working["tasks"].expand_resources({}, [], attempt) for attempt in (1, 2))
    assert (second.mem_mb, second.runtime) == (2 * first.mem_mb, 2 * first.runtime)


def test_fetching_is_the_steps_that_need_the_internet(tmp_path):
    """Verification adds its builds, and the tasks that they need; its own tests cover that."""
    (tmp_path / "study.yaml").write_text(f"{EVERYTHING}verify: false")
    table = run(tmp_path, "study.yaml", "fetch", "--dry-run").split("Job stats:")[1]
    planned = sorted(table.split("total")[0].split()[4::2])
    assert planned == ["clone", "download", "fetch", "install_agents", "install_pmd", "scanner"]


def test_a_users_workflow_profile_replaces_the_default_one(tmp_path, monkeypatch):
    monkeypatch.delenv("AGENTDEBT_FULL_LOG", raising=False)
    (tmp_path / "config.yaml").write_text("scheduler: ilp")
    for more, scheduler in ([], "greedy"), (["--workflow-profile", str(tmp_path)], "ilp"):
        _, options = parse_args(snakemake_command(tmp_path / "study.yaml", *more)[3:])
        assert options.scheduler == scheduler


def test_a_profile_decides_the_cores_and_init_writes_it(root, tmp_path):
    assert "--cores" in snakemake_command(tmp_path)
    assert "--cores" not in snakemake_command(tmp_path, "--profile=slurm")
    assert command("agentdebt", tmp_path, "init", "--slurm").returncode == 0
    profile = "slurm/config.yaml"
    assert (tmp_path / profile).read_bytes() == (root / profile).read_bytes()


def test_packing_keeps_the_objects_that_no_commit_names(repository):
    repository.commit({"A.java": "class A {}"})
    store = repository.store()
    texts = [os.urandom(9) for _ in range(3)]
    blobs = [
        store.git("hash-object", "-w", "--stdin", stdin=text).decode().strip() for text in texts
    ]
    assert store.read(blobs[0]) == texts[0]
    for above, left in ((3, 3), (2, 0)):
        store.pack(above)
        counted = subprocess.check_output(["git", "-C", store.path, "count-objects"], text=True)
        assert counted.startswith(f"{left} objects")
    assert list(map(store.read, blobs)) == texts
    folders = (store.path / "objects" / blob[:2] for blob in blobs)
    assert all(map(Path.is_dir, folders)), "another job may be about to write there"
