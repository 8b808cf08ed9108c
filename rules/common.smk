# The study, and the paths that several stages share.

import functools
import hashlib
import json
import math
import os
import re
import sys
from pathlib import Path

from agentdebt.core.runtime import cache, user_messages, run_lock
from agentdebt.study.load import load_prompt, load_study
from agentdebt.replay.authors import HUMAN
from agentdebt.core.config.section import NAME, is_address
from agentdebt.core.git.clone import fingerprint
from agentdebt.core.runtime.interpreter import plain_python
from agentdebt.core.ledger.spending import Spending

ROOT = Path(workflow.basedir)

IS_A_RUN = workflow.is_main_process and not workflow.output_settings.dryrun
if IS_A_RUN:
    with user_messages.exit_on_user_error():
        TURN = run_lock.take_turn()
        cache.check_format()
        sys.executable = plain_python()

# No `configfile:` directive, which would merge a user's study into the demo's.
with user_messages.exit_on_user_error():
    if len(workflow.configfiles) > 1:
        raise user_messages.UserError("--configfile names several files; give one study file")
    # Not a key of the study file, where it would go on permitting what was meant for one run.
    OVERRIDES = dict(workflow.config_settings.config)
    PAY = OVERRIDES.pop("pay", "once")
    if PAY not in ("once", "again", "never"):
        raise user_messages.UserError("--config pay: give `once`, `again` or `never`")
    STUDY_FILE = Path(*workflow.configfiles or [ROOT / "config/config.yaml"])
    STUDY = load_study(STUDY_FILE, overrides=OVERRIDES)
    PROMPT = load_prompt(STUDY)
if IS_A_RUN:
    run_lock.note_run(
        run_lock.Run(str(STUDY_FILE), list(workflow.config_settings.config_args or []))
    )

PROJECT = "results/projects/{project}"
STORE = f"{PROJECT}/store.git"
REPORTED = f"{PROJECT}/reported.parquet"
TASKS = f"{PROJECT}/tasks.parquet"
TAGS = f"{PROJECT}/tags.parquet"
PATCHES = f"{PROJECT}/patches/{{model}}.parquet"
ATTEMPT = f"{PROJECT}/attempts/{{issue}}/{{model}}"
METRICS = f"{PROJECT}/metrics/{{analyzer}}/{{model}}.parquet"
ENTITY_METRICS = f"{PROJECT}/entity_metrics/{{analyzer}}/{{model}}.parquet"
FINDINGS = f"{PROJECT}/findings/{{analyzer}}/{{model}}.parquet"
CATALOGUE = ROOT / "resources/metrics.csv"
FACTS = "resources/cache/facts/{project}"
# For a rule that asks a model single questions.
PAYING = {
    "budget": STUDY.budget.model_dump(),
    "ledger": lambda _: str(STUDY.ledger),
    "pay": PAY,
    # Then its answers are what the ledger holds, to which another run may have added.
    "spent": lambda _: Spending(STUDY.ledger).total() if PAY == "never" else None,
}


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    project=one_of(STUDY.projects),
    model=one_of(STUDY.authors),
    issue=NAME,
    batch=r"[0-9a-f]{16}-\d+",
    analyzer=one_of(STUDY.analyzers),


def every(pattern):
    """The pattern's files for the whole study."""
    values = {"project": STUDY.projects, "model": STUDY.authors, "analyzer": STUDY.analyzers}
    return expand(pattern, **{name: values[name] for name in values if f"{{{name}}}" in pattern})


def per_author(pattern):
    return expand(pattern, model=STUDY.authors, allow_missing=True)


def projects_with(*sources):
    """A constraint on `project`: those whose issues come from one of these kinds of source."""
    return one_of(name for name, p in STUDY.projects.items() if isinstance(p.issues, sources))


def project_of(wildcards):
    return STUDY.projects[wildcards.project]


def roles_of(wildcards):
    return project_of(wildcards).roles.model_dump()


def needs(gb, minutes):
    """Memory and time, each a number or a function of the wildcards. A retry doubles both."""

    def growing(amount, unit):
        first = amount if callable(amount) else lambda wildcards: amount
        return lambda wildcards, attempt: math.ceil(first(wildcards) * unit * 2 ** (attempt - 1))

    return {"mem_mb": growing(gb, 1000), "runtime": growing(minutes, 1)}


def whole_study(gb, minutes_per_project):
    return needs(gb, 15 + minutes_per_project * len(STUDY.projects))


@functools.cache
def wait_for(planning):
    """It raises until that has run. Asking anew each time would list all projects for each job."""
    planning.get()


def read_json(file):
    """A checkpoint's output, which each of many jobs asks for."""
    return parsed(file, Path(file).stat().st_mtime_ns)


@functools.cache
def parsed(file, written):
    return json.loads(Path(file).read_bytes())


def generated(file):
    """The file as an input, if a rule makes it. Any other goes among a rule's `params`, as a
    `Path`: its content then counts, and braces in its name are not taken for wildcards."""
    return os.path.relpath(file) if file and STUDY.generates(Path(file)) else []


def gathered(folder, formats, category, captions):
    """A folder, which Snakemake empties before each run, and its files in `snakemake --report`."""
    return report(
        directory(folder),
        patterns=[f"{{name}}.{{format,{formats}}}"],
        caption=str(ROOT / f"rules/captions/{captions}.rst"),
        category=category,
        labels={"name": "{name}", "format": "{format}"},
    )
