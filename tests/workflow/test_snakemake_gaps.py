"""What plain Snakemake does, and what it does with each amendment in `snakemake_internals`.

If the first half of a test fails, Snakemake has closed that gap, and the amendment can go.
"""

import os
import re
import shutil
from textwrap import dedent

import pytest
from studies import command, rules_run


class Workflow:
    def __init__(self, folder):
        self.folder = folder

    def write(self, rules, amendment=""):
        lines = "from agentdebt.cli.snakemake_internals import *", dedent(rules), amendment
        (self.folder / "Snakefile").write_text("\n".join(lines))

    def attempt(self, *arguments):
        return command("snakemake", self.folder, "--cores", "1", *arguments)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stdout
        return set(rules_run(done.stdout))


@pytest.fixture
def workflow(tmp_path):
    return Workflow(tmp_path)


CHAIN = """
rule last:
    input: "first.txt"
    output: "last.txt"
    shell: "cp {input} {output}"
rule first:
    output: "first.txt"
    shell: "date +%N > {output}"
"""


@pytest.mark.parametrize("lost", ["first.txt", ".snakemake/metadata"])
def test_a_job_that_lost_its_output_or_record_passes_for_current(workflow, lost):
    workflow.write(CHAIN)
    workflow.run()
    path = workflow.folder / lost
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    assert not workflow.run()
    workflow.write(CHAIN, "rerun_incomplete_jobs(except_for=[])")
    assert workflow.run() == {"first", "last"}


@pytest.mark.parametrize(
    ("amendment", "rerun"),
    [("", set()), ("add_recipes(workflow, lambda _, own: repr(own), 'key')", {"only"})],
)
def test_parameters_are_compared_without_their_names(workflow, amendment, rerun):
    rules = 'rule only:\n    output: "a"\n    params: low={}, high={}\n    script: "only.py"\n'
    (workflow.folder / "only.py").write_text("open(snakemake.output[0], 'w').close()")
    workflow.write(rules.format(1, 2), amendment)
    workflow.run()
    workflow.write(rules.format(2, 1), amendment)
    assert workflow.run() == rerun


PLANNED = """
def planned(wildcards):
    checkpoints.plan.get()
    return []
rule all:
    input: "last.txt"
checkpoint plan:
    output: "plan.txt"
    params: config["version"]
    shell: "touch {output}"
rule first:
    input: planned
    output: "first.txt"
    shell: "touch {output}"
rule last:
    input: "first.txt"
    output: "last.txt"
    shell: "touch {output}"
"""


@pytest.mark.parametrize(
    ("amendment", "is_rerun"),
    [("", True), ("add_input_downstream(workflow, 'first.txt', planned)", False)],
)
def test_a_checkpoint_reruns_the_jobs_behind_an_unchanged_one(workflow, amendment, is_rerun):
    workflow.write(PLANNED, amendment)
    workflow.run("--config", "version=1")
    again = workflow.run("--config", "version=2")
    assert ("plan" in again, "first" in again, "last" in again) == (True, False, is_rerun)


def test_no_rule_can_be_preferred_without_naming_the_others(workflow):
    rules = CHAIN + 'rule stand_in:\n    output: touch("first.txt")\n'
    workflow.write(rules, "ruleorder: stand_in")
    assert "ambiguous" in workflow.attempt().stdout
    workflow.write(rules, "prefer(workflow, ['stand_in'])")
    assert workflow.run() == {"stand_in", "last"}


def test_no_handler_runs_if_there_is_nothing_to_do(workflow):
    rules = CHAIN + "onsuccess:\n    print('The end')\n"
    workflow.write(rules)
    assert "The end" in workflow.attempt().stdout
    assert "The end" not in workflow.attempt().stdout
    workflow.write(rules, "call_if_idle(lambda: print('The end'))")
    assert "The end" in workflow.attempt().stdout


def test_snakemake_cannot_delete_the_output_of_a_rule_that_is_gone(workflow):
    workflow.write(CHAIN)
    workflow.run()
    (workflow.folder / "notes.txt").touch()
    rest = CHAIN[CHAIN.index("rule first") :].replace("first:", "all:")
    workflow.write(rest)
    workflow.run("--delete-all-output")
    assert (workflow.folder / "last.txt").exists()
    ask = "[n for n in ('first.txt', 'last.txt', 'notes.txt') if is_left(Path(n))]"
    is_left = "is_left = lambda f: record_of(workflow, f) and not has_rule_for(workflow, f)"
    workflow.write(rest, f"{is_left}\nonsuccess:\n    print({ask}, planned_outputs(workflow))")
    assert "['last.txt'] {PosixPath('first.txt')}" in workflow.attempt().stdout


WAITING = """
import threading

rule all:
    input: expand("{n}.txt", n=range(12))
    run: print("most timers:", max(int(open(file).read()) for file in input))
rule one:
    output: "{n}.txt"
    params: timers=lambda _: sum(isinstance(own, threading.Timer) for own in threading.enumerate())
    shell: "echo {params.timers} > {output}"
"""


def test_each_finished_job_leaves_a_timer_behind(workflow):
    def most_timers(amendment):
        workflow.write(WAITING, amendment)
        return int(re.search(r"most timers: (\d+)", workflow.attempt("--forceall").stdout)[1])

    assert most_timers("") > 5
    assert most_timers("wait_with_one_timer()") <= 2  # One may still be ending.


TIMED = """
def minutes(wildcards):
    checkpoints.plan.get()
    return 5
rule all:
    input: "plan.txt"
    output: touch("all.txt")
    resources: runtime={}
checkpoint plan:
    output: touch("plan.txt")
"""


def test_a_resource_that_asks_a_pending_checkpoint_stops_a_dry_run(workflow):
    workflow.write(TIMED.format("minutes"))
    with pytest.raises(AssertionError, match="no attribute 'constrain'"):  # It shows a traceback.
        workflow.attempt("--dry-run")
    workflow.write(TIMED.format("until_planned(minutes, 60)"))
    assert "runtime=60" in workflow.attempt("--dry-run").stdout


IMPORTING = """
rule all:
    input: "a", "b", "paid"
rule one:
    output: "{name}"
    resources: attempts=lambda own: int(own.name == "paid"), tmpdir=lambda own: f"tmp-{own.name}"
    script: "one.py"
"""
ONE = """
import os, tempfile, counted
with open(snakemake.output[0], "w") as file:
    print(os.environ["OMP_NUM_THREADS"], os.path.basename(tempfile.gettempdir()), file=file)
"""


@pytest.mark.parametrize(("amendment", "imports"), [("", 3), ("fork_local_jobs('attempts')", 2)])
def test_each_script_imports_its_libraries_anew(workflow, monkeypatch, amendment, imports):
    folder = workflow.folder
    (folder / "library").mkdir()
    (folder / "library/counted.py").write_text("with open('imports', 'a') as f: f.write('.')")
    (folder / "one.py").write_text(ONE)
    monkeypatch.setenv("PYTHONPATH", f"{os.getenv('PYTHONPATH', '')}:{folder / 'library'}")
    monkeypatch.setenv("OMP_NUM_THREADS", "5")
    workflow.write(IMPORTING, amendment)
    workflow.run()
    assert len((folder / "imports").read_text()) == imports
    for name in ("a", "b", "paid"):
        assert (folder / name).read_text() == f"1 tmp-{name}\n"
