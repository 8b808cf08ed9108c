"""All that the workflow needs of Snakemake beyond its documented interface.

tests/workflow/test_snakemake_gaps.py shows what plain Snakemake does without each amendment. When
one of those tests fails, Snakemake has closed that gap, and the function here can go.
"""

import atexit
import logging
import os
import re
import subprocess
import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from snakemake import cli, dag
from snakemake import workflow as workflow_module
from snakemake.exceptions import IncompleteCheckpointException
from snakemake.io import IOFile, is_callable
from snakemake.logging import logger
from snakemake.scheduling.job_scheduler import JobScheduler
from snakemake.script import PythonScript

from agentdebt.cli.launcher import Launcher

Workflow = Any
Recipe = Callable[[Path, dict[str, Any]], str]

_SLURM_CONF = "SLURM_CONF", "SLURM_CONF_SERVER"
# Snakemake's variables for a job: its number of threads for each library, and its temporary folder.
_THREADED = "OMP_NUM", "GOTO_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM", "NUMEXPR_NUM"
_TEMPORARY = "TMPDIR", "TMP", "TEMPDIR", "TEMP"


def rerun_incomplete_jobs(except_for: Collection[str]) -> None:
    """Make a job out of date if it lacks an output or its record, unless those files are excepted.

    Snakemake takes such a job for current as long as the files downstream exist. But a job that
    fails loses its outputs, and what was made from the earlier ones would then pass for new.
    """

    class StrictDAG(dag.DAG):  # type: ignore[misc]
        async def update_needrun(self, create_inventory: bool = False) -> None:
            for job in self.jobs:
                if not (self.finished(job) or all(file in except_for for file in job.output)):
                    if missing := [file async for file in job.missing_output(job.output)]:
                        self.reason(job).missing_output.update(missing)
                    elif not self.workflow.persistence.has_metadata(job):
                        self.reason(job).forced = True
            await super().update_needrun(create_inventory)

    workflow_module.DAG = StrictDAG


def wait_with_one_timer() -> None:
    """Keep the scheduler to one timer while jobs wait for a free core.

    Snakemake starts a timer whenever it wakes, and each timer wakes it again. So every finished job
    adds a timer for good, and after some hundred jobs the waiting takes a whole core.
    """
    pending = threading.Lock()

    def schedule(scheduler: Any, delay: float) -> None:
        def wake() -> None:
            pending.release()
            scheduler._open_jobs.release()

        if pending.acquire(blocking=False):
            threading.Timer(delay, wake).start()

    JobScheduler._schedule_reevalutation = schedule


def fork_local_jobs(unless_they_hold: str) -> None:
    """Fork each job that runs here with one thread from a Python that has done its imports.

    Snakemake starts a new Python for each. It still does for a job that holds the named resource.
    """
    launcher = Launcher({f"{library}_THREADS": "1" for library in _THREADED})
    atexit.register(launcher.stop)
    start_anew = PythonScript.execute_script

    def execute(job: Any, fname: str, edit: bool = False) -> None:
        is_wrapped = job.conda_env or job.container_img or job.env_modules or job.bench_record
        status = None
        if job.threads == 1 and not (is_wrapped or job.resources.get(unless_they_hold)):
            folder = job.resources.get("tmpdir")
            status = launcher.run(fname, dict.fromkeys(_TEMPORARY, folder) if folder else {})
        if status is None:
            start_anew(job, fname, edit)
        elif status:
            raise subprocess.CalledProcessError(status, f"python {fname}")

    PythonScript.execute_script = execute


def keep_slurm_conf() -> None:
    """Let SLURM's commands find their configuration, at sites where a variable names it.

    The plugins drop SLURM's variables before each job's `srun`, and in a run that is itself a job.
    """
    kept = {name: os.environ[name] for name in _SLURM_CONF if name in os.environ}
    if not (kept and "SLURM_JOB_ID" in os.environ):
        return
    submitting: Any = import_module("snakemake_executor_plugin_slurm")
    stepping: Any = import_module("snakemake_executor_plugin_slurm_jobstep")
    delete = submitting.delete_slurm_environment

    def delete_the_rest() -> None:
        delete()
        os.environ.update(kept)

    def start(command: str, env: Mapping[str, str] = os.environ, **options: Any) -> Any:
        return subprocess.Popen(command, env={**env, **kept}, **options)

    submitting.delete_slurm_environment = delete_the_rest
    stepping.subprocess = SimpleNamespace(**vars(subprocess) | {"Popen": start})


def ask_squeue_without_accounting(workflow: Workflow) -> None:
    """Ask `squeue` how the jobs are doing, if SLURM keeps no accounting.

    The plugin asks `sacct` wherever that is installed, and would wait for an answer for ever.
    """
    settings = workflow.executor_settings
    if getattr(settings, "status_command", None) == "sacct":
        shown = subprocess.run(["scontrol", "show", "config"], capture_output=True, check=False)
        if shown.returncode == 0 and b"accounting_storage/slurmdbd" not in shown.stdout:
            settings.status_command = "squeue"


def add_recipes(workflow: Workflow, recipe: Recipe, unless_it_has: str) -> None:
    """Give each rule one more parameter, made from its script and its other parameters.

    Snakemake does not see the modules that a script imports, and compares parameters without their
    names. A rule that has the parameter `unless_it_has` is left as it is.
    """

    def recipe_of(script: Path, parameters: dict[str, Any]) -> Callable[[Any], str]:
        return lambda wildcards: recipe(
            script, {n: own(wildcards) if callable(own) else own for n, own in parameters.items()}
        )

    for rule in workflow.rules:
        if rule.script and unless_it_has not in (parameters := dict(rule.params.items())):
            script = Path(str(rule.basedir), rule.script).resolve()
            rule.set_params(recipe=recipe_of(script, parameters))


def add_input_downstream(workflow: Workflow, file: str, function: Callable[[Any], Any]) -> None:
    """Add an input function to each rule that reads the file, or what is made from it.

    While a checkpoint is pending, Snakemake counts all jobs downstream as out of date. Afterwards
    it thinks again only about those whose own input functions asked for the checkpoint. Rules are
    followed in their order, by the inputs that are no functions.
    """

    def shape_of(pattern: str) -> re.Pattern[str]:
        return re.compile(re.sub(r"\\{.+?\\}", "[^/]+", re.escape(str(pattern))))

    shapes = [shape_of(file)]
    for rule in workflow.rules:
        files = (str(own) for own in rule.input if not is_callable(own))
        if any(shape.fullmatch(own) for own in files for shape in shapes):
            rule.set_input(function)
            shapes += map(shape_of, rule.output)


def until_planned(amount: Callable[[Any], float], stand_in: float) -> Callable[[Any], float]:
    """Give a resource that asks a checkpoint another amount while that is pending.

    Snakemake would fail on it in a dry run.
    """

    def planned(wildcards: Any) -> float:
        try:
            return amount(wildcards)
        except IncompleteCheckpointException:
            return stand_in

    return planned


def prefer(workflow: Workflow, names: Sequence[str]) -> None:
    """Put these rules before all others. The directive `ruleorder` would have to name each."""
    present = [rule.name for rule in workflow.rules if rule.name in names]
    for rule in workflow.rules:
        if rule.name not in names:
            workflow.ruleorder(*present, rule.name)


def call_if_idle(function: Callable[[], None]) -> None:
    """Call the function if the run finds nothing to do, when Snakemake skips `onsuccess`."""

    def watch(record: logging.LogRecord) -> bool:
        if str(record.msg).startswith("Nothing to be done"):
            function()
        return True

    logger.addFilter(watch)


def planned_outputs(workflow: Workflow) -> set[Path]:
    """Return the outputs of all jobs behind this run's targets, whether or not they had to run."""
    return {Path(file) for job in workflow.dag.jobs for file in job.output}


def has_rule_for(workflow: Workflow, file: Path) -> bool:
    return any(rule.is_producer(str(file)) for rule in workflow.rules)


def record_of(workflow: Workflow, file: Path) -> Any:
    """Return Snakemake's record of the job that made the file, with its `input` and `endtime`."""
    return workflow.persistence.metadata(IOFile(str(file), rule=workflow.get_rule("all")))


def parse_config(settings: list[str]) -> dict[str, Any]:
    """Read each KEY=VALUE as `--config` does, so that every command takes it as a run would."""
    return dict(cli.parse_config(settings))
