"""What `agentdebt run` makes of its arguments, and what it shows."""

import logging
import re

import pytest
from scripted_studies import agentdebt, scripted_model, write_project, write_study
from snakemake.settings.types import OutputSettings
from typer.testing import CliRunner

from agentdebt.cli.arguments import read_study
from agentdebt.cli.main import app
from agentdebt.cli.review import _bring_up_to_date
from agentdebt.cli.run import split_settings
from agentdebt.core.ledger.spending import Spending, Spent
from agentdebt.core.runtime import run_lock
from agentdebt.core.runtime.user_messages import UserError
from snakemake_logger_plugin_agentdebt import LogHandler


@pytest.mark.parametrize("command", [[], ["init"], ["debt"]])
def test_the_help_shows_no_value_after_a_switch(command):
    shown = CliRunner().invoke(app, [*command, "--help"]).output
    assert "--help" in shown
    assert "bool" not in shown


def test_a_run_shows_a_line_per_job_and_ends_with_the_cause(repository, tmp_path, monkeypatch):
    monkeypatch.delenv("AGENTDEBT_FULL_LOG", raising=False)
    write_project(repository, ["One"])
    (tmp_path / "issues.jsonl").write_text("{no JSON\n")
    # The study is valid only with both settings.
    study = write_study(tmp_path, {}, alpha=2, repetitions=0)
    settings = ["--config", "alpha=0.01", "--config", "repetitions=1"]
    target = "results/projects/p/reported.parquet"
    lines = agentdebt(tmp_path, "run", study, *settings, target, status=1).splitlines()
    *shown, cause = (re.sub(r"^\d\d:\d\d:\d\d ", "", line) for line in lines)
    assert shown == [
        "Finding what is due",
        "[1/1] p: reading issues",
        "FAILED p: reading issues",
        "log: logs/export/p.log",
        "The run failed. Its full log is in .snakemake/log/",
    ]
    assert re.match(r"error: .*issues\.jsonl", cause)
    assert cause in (tmp_path / "logs/export/p.log").read_text()
    (log,) = tmp_path.glob(".snakemake/log/*")
    assert "Error in rule export" in log.read_text()


def shown(*records):
    handler = LogHandler(OutputSettings(), None)
    texts = (handler.shorten(logging.makeLogRecord(record)) for record in records)
    return [re.sub(r"^\d\d:\d\d:\d\d ", "", text) for text in texts if text]


FAILURE = {"event": "job_error", "jobid": 1, "rule_name": "tasks", "rule_msg": None, "log": []}
SCRIPT = (
    'RuleException:\nCalledProcessError in file "mining.smk", line 9:\n'
    "Command 'python /a/.snakemake/scripts/b.tasks.py'"
)


def test_what_no_script_can_have_explained_is_shown():
    killed = f"{SCRIPT} returned non-zero exit status 137."
    on_a_node = FAILURE | {"rule_msg": "SLURM status is: 'TIMEOUT'", "log": ["7.log"]}
    assert shown({"msg": killed}, on_a_node) == [
        killed,
        "FAILED tasks\n  SLURM status is: 'TIMEOUT'\n  log: 7.log",
    ]


def test_a_failed_groups_log_is_named():
    group = {"event": "group_error", "aux_logs": ["8.log"]}
    assert shown(group, FAILURE) == ["A group of jobs failed; log: 8.log", "FAILED tasks"]


def test_a_review_does_not_wait_for_a_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "results/review").mkdir(parents=True)
    (tmp_path / "results/review/fitted.pickle").touch()
    turn = run_lock.acquire()
    _bring_up_to_date(tmp_path / "study.yaml")
    assert "the reviewer is used as it is" in capsys.readouterr().err
    turn.release()
    assert not run_lock.is_taken()


def test_jobs_are_numbered_as_they_start():
    def job(number):
        return {"event": "job_info", "jobid": number, "rule_msg": f"job {number}"}

    def finished(number, done):
        progress = {"event": "progress", "done": done, "total": 3}
        return {"event": "job_finished", "job_id": number}, progress

    planned = {"event": "run_info", "stats": {"total": 3}}
    records = planned, job(7), job(8), *finished(8, 1), job(9), *finished(7, 2), *finished(9, 3)
    assert shown(*records) == ["[1/3] job 7", "[2/3] job 8", "[3/3] job 9", "Done"]


def test_interrupted_jobs_are_not_called_failures():
    stop = {"msg": "Terminating processes on user request, this might take some time."}
    died = {"msg": f"{SCRIPT} died with <Signals.SIGINT: 2>."}
    assert shown(stop, died, FAILURE) == ["Stopping. The same command goes on from here"]


def test_a_job_that_alone_gets_a_signal_is_not_left_without_a_cause():
    died = {"msg": f"{SCRIPT} died with <Signals.SIGINT: 2>."}
    assert shown(died) == ["A job was stopped by a signal; run again"]


@pytest.mark.parametrize(
    ("arguments", "settings", "others"),
    [
        ("--config a=1 b=2 -n", "a=1 b=2", "-n"),
        ("-C a=1 --cores 2 --config=b=2", "a=1 b=2", "--cores 2"),
        ("--resources attempts=4 --config a=1 package", "a=1", "package --resources attempts=4"),
        ("--configfile a.yaml", "", "--configfile a.yaml"),
    ],
)
def test_settings_are_gathered_wherever_they_stand(arguments, settings, others):
    assert split_settings(arguments.split()) == (settings.split(), others.split())


def test_an_option_before_the_study_is_explained(tmp_path):
    said = agentdebt(tmp_path, "run", "--cores", "1", "study.yaml", status=1)
    assert "name the study file first" in said


def test_the_wrong_folder_does_not_pay_again(repository, tmp_path, monkeypatch):
    write_project(repository, ["One"])
    models = {"m": scripted_model("http://127.0.0.1:1/v1", "scripted", {})}
    study = tmp_path / write_study(tmp_path, models)
    (elsewhere := tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(elsewhere)
    assert read_study(study, None).live, "nothing was paid for yet"

    Spending(tmp_path / "resources/ledger").add(Spent(requests=1))
    with pytest.raises(UserError, match="would pay again"):
        read_study(study, None)
    assert read_study(study, ["ledger=another"]).ledger.name == "another"
    assert not read_study(tmp_path / write_study(tmp_path, {}, file="free.yaml"), None).live
    monkeypatch.chdir(tmp_path)
    assert read_study(study, None).live
