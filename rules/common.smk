# The study, and what the rules of all studies share.
#
# Snakemake reads all rule files into one namespace. So that each can be read alone, it uses only
# what it imports or defines, and what this file and its own study's common.smk define.

import hashlib
import math
import os
import re
import sys
from pathlib import Path

from agentdebt.archive import layout
from agentdebt.core.config.section import is_address
from agentdebt.core.ledger.spending import Spending
from agentdebt.core.rating.sheets import refuse_filled
from agentdebt.core.runtime import cache, run_lock, user_messages
from agentdebt.core.runtime.interpreter import plain_python
from agentdebt.study.load import load_prompt, load_study
from agentdebt.study.tables import files_of, table_files

ROOT = Path(workflow.basedir)

IS_A_RUN = workflow.is_main_process and not workflow.output_settings.dryrun
if IS_A_RUN:
    with user_messages.exit_on_user_error():
        LOCK = run_lock.acquire()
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

CATALOGUE = ROOT / "resources/metrics.csv"
if STUDY.archive.unpacked and Path(layout.CATALOGUE).is_file():
    CATALOGUE = Path(layout.CATALOGUE).absolute()
PROJECT = "results/projects/{project}"
STORE = f"{PROJECT}/store.git"
SNAPSHOT_LIST = f"{PROJECT}/snapshots/issues.txt"
# The parts of the report that Field and Review write.
SECTIONS = {}
if STUDY.field:
    SECTIONS |= {"field": "results/field/section.html", "pairs": "results/field/pairs/section.html"}
if STUDY.review:
    SECTIONS |= {"review": "results/review/section.html"}
# The part that sets Replay against Field. It has no page of its own.
COMPARISON = {}
if STUDY.projects and STUDY.registered and STUDY.field_analyzers:
    COMPARISON = {"comparison": "results/comparison/section.html"}
# The outputs of the rules that need the internet. Each such rule adds its own.
FETCHED = []
# The parameters of a rule that asks a model single questions.
PAYING = {
    "budget": STUDY.budget.model_dump(),
    "ledger": lambda _: str(STUDY.ledger),
    "pay": PAY,
    # With `pay=never` the answers are those in the ledger, to which another run may have added.
    "spent": lambda _: Spending(STUDY.ledger).total() if PAY == "never" else None,
}


def one_of(names):
    """Return a constraint on a wildcard that lets only these names pass."""
    return "|".join(map(re.escape, names)) or "(?!)"


def every(table):
    """Return all of the table's files, or none if this study does not write it."""
    return [file.path for file in files_of(table, STUDY)]


def tables_in(folder):
    """Return a function that lists the files of all tables that the study writes in a folder."""
    return lambda _: [file.path for file in table_files(STUDY) if file.path.startswith(folder)]


def per_project(pattern):
    return expand(pattern, project=STUDY.projects, allow_missing=True)


def needs(gb, minutes):
    """Return a job's memory and time. Each may depend on the wildcards, and a retry doubles it."""

    def growing(amount, unit):
        first = amount if callable(amount) else lambda wildcards: amount
        return lambda wildcards, attempt: math.ceil(first(wildcards) * unit * 2 ** (attempt - 1))

    return {"mem_mb": growing(gb, 1000), "runtime": growing(minutes, 1)}


def whole_study(gb, minutes_per_project):
    """Return the memory and time of a job that covers all projects."""
    return needs(gb, 15 + minutes_per_project * len(STUDY.projects))


def refuse_filled_handouts(handouts, labels):
    """Stop the run if a rater has filled in a blank sheet where a job would overwrite it."""
    if workflow.is_main_process:
        with user_messages.exit_on_user_error():
            refuse_filled(Path(handouts), labels)


def generated(file):
    """Return the file as an input if the demo's generator makes it, and otherwise no input.

    A user's file goes among a rule's `params`, as a `Path`: its content then counts, and braces in
    its name are not taken for wildcards.
    """
    return os.path.relpath(file) if file and STUDY.generates(Path(file)) else []


def download_of(place):
    """Return the mark that a file has been downloaded, as an input; or none for a local one."""
    digest = hashlib.sha256(place.encode()).hexdigest()[:16]
    return f"resources/cache/downloads/{digest}.done" if is_address(place) else []


def gathered(folder, formats, category, captions):
    """Declare an output folder whose files `snakemake --report` shows. A job empties it first."""
    return report(
        directory(folder),
        patterns=[f"{{name}}.{{format,{formats}}}"],
        caption=str(ROOT / f"rules/captions/{captions}.rst"),
        category=category,
        labels={"name": "{name}", "format": "{format}"},
    )
