# Whole-repository metrics before and after each patch, and at each release, from facts about files.

from functools import partial
from pathlib import Path

import pyarrow.parquet

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.replay.tables import chains, stages

MEASURE_INPUTS = {
    "store": STORE,
    "tasks": stages.TASKS.file,
    "tags": stages.TAGS.file,
    "patches": per_author(stages.PATCHES.file),
    "entities": per_author(ASSESSMENT["entities"]),
}
HISTORIES = [chains.CARRIED_RELEASES.file, *per_chain(chains.CHAINED_RELEASES.file)]
MEASURE_PARAMS = {
    "authors": STUDY.authors,
    "roles": roles_of,
    "evolution": STUDY.evolution,
    "cache": FACTS,
    "catalogue": CATALOGUE,
}


def measurements_of(analyzers):
    """Return the outputs of a job that measures a project with these analyzers."""
    patterns = {name: per_author(table.file) for name, table in measured.BY_PATCH.items()}
    patterns |= {"releases": stages.RELEASES.file, "unmeasured": stages.UNMEASURED.file}
    return {n: expand(p, analyzer=analyzers, allow_missing=True) for n, p in patterns.items()}


def measuring_threads(most, wildcards, input):
    """Return 1 for a small project, whose time goes into starting up, and otherwise the most."""
    tasks = Path(input.tasks)
    return 1 if tasks.exists() and pyarrow.parquet.read_metadata(tasks).num_rows < 50 else most


def measured_together():
    """Return the per-file analyzers by their job. A job measures the chosen ones, if it has any."""
    jobs = {}
    for name in BY_FILE:
        jobs.setdefault(PER_FILE[name].job or name, []).append(name)
    return {job: [n for n in STUDY.analyzers if n in own] or own for job, own in jobs.items()}


for job, names in measured_together().items():
    entry = PER_FILE[names[0]]
    installed = tool_of(names[0])
    if entry.environment:
        FETCHED += [installed] if names[0] in STUDY.analyzers else []

        rule:
            name:
                f"install_{job}"
            output:
                touch(installed),
            log:
                f"logs/install_{job}.log",
            localrule: True
            resources:
                **needs(gb=2, minutes=30),
            params:
                environment=entry.environment,
            message:
                f"Installing {entry.title}"
            script:
                "../../scripts/replay/install.py"

    # One job for all authors: they share the base's files, and a JVM takes seconds to start.
    rule:
        name:
            f"measure_{job}"
        input:
            **MEASURE_INPUTS,
            tool=installed,
            squad=from_squad(job),
        output:
            **measurements_of(names),
        log:
            f"logs/measure_{job}/{{project}}.log",
        group:
            ASSESSING if job == "built_in" else None  # It lies between `patches` and `localize`.
        threads: partial(measuring_threads, entry.threads)
        resources:
            **needs(gb=8, minutes=240),
        params:
            **MEASURE_PARAMS,
            analyzers=names,
            arguments=arguments_of(names[0]),
            code=[PER_FILE[name].code for name in names],
        message:
            f"{{wildcards.project}}: measuring with {entry.title}"
        script:
            "../../scripts/replay/measure.py"

    # It follows the job above, whose cache then has the facts of nearly all files.
    rule:
        name:
            f"measure_histories_{job}"
        input:
            store=STORE,
            histories=HISTORIES,
            tasks=stages.TASKS.file,
            chained=per_chain(chains.CHAINED_PATCHES.file),
            tool=installed,
            measured=measurements_of(names)["releases"],
        output:
            releases=expand(chains.HISTORY_METRICS.file, analyzer=names, allow_missing=True),
            steps=per_chain(expand(chains.CHAINED_METRICS.file, analyzer=names, allow_missing=True)),
        log:
            f"logs/measure_histories_{job}/{{project}}.log",
        resources:
            **needs(gb=8, minutes=240),
        params:
            roles=roles_of,
            cache=FACTS,
            catalogue=CATALOGUE,
            analyzers=names,
            arguments=arguments_of(names[0]),
            code=[PER_FILE[name].code for name in names],
        message:
            f"{{wildcards.project}}: measuring the models' histories with {entry.title}"
        script:
            "../../scripts/replay/measure_histories.py"


rule measure_diff:
    input:
        **MEASURE_INPUTS,
    output:
        **measurements_of(["diff"]),
    log:
        "logs/measure_diff/{project}.log",
    resources:
        **needs(gb=4, minutes=120),
    params:
        **MEASURE_PARAMS,
    message:
        "{wildcards.project}: measuring the added lines"
    script:
        "../../scripts/replay/measure_diff.py"
