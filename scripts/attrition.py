"""Account for every issue, prediction, patch and file."""

import pandas as pd
from snakemake.iocontainers import Snakemake

from agentdebt.git.store import Store
from agentdebt.jobs import job
from agentdebt.mining.history import describe_project
from agentdebt.replay.attrition import attrition, conduct, dropped, without_values
from agentdebt.replay.sample import in_issue_sample
from agentdebt.tables import findings, stages
from agentdebt.tables.catalogue import read_catalogue

snakemake: Snakemake

given, output, study = snakemake.input, snakemake.output, snakemake.params.study
projects = [
    {"project": name}
    | describe_project(
        Store(store),
        stages.REPORTED.stream(reported, ["skipped"]),
        stages.TASKS.rows(tasks),
        stages.TAGS.rows(tags),
    )
    for name, store, reported, tasks, tags in zip(
        study["projects"], given.stores, given.reported, given.tasks, given.tags, strict=True
    )
]
findings.PROJECTS.write(projects, output.projects)

tasks, patches = stages.TASKS.gather(given.tasks), stages.PATCHES.gather(given.patches)
findings.ATTRITION.write(attrition(tasks, patches, study["authors"]), output.attrition)
findings.CONDUCT.write(conduct(in_issue_sample(patches, tasks), study["authors"]), output.conduct)
findings.ATTEMPTS.write(patches.dropna(subset="key"), output.attempts)
metrics = read_catalogue(snakemake.params.catalogue, study["analyzers"])
valueless = pd.concat(
    without_values(
        stages.METRICS.scan(given.metrics, [*stages.METRICS.columns], name),
        patches[patches["project"] == name],
        stages.RELEASES.gather(given.releases, name),
        metrics,
    )
    for name in study["projects"]
)
with job(snakemake):
    left_out = dropped(
        tasks,
        patches,
        stages.UNPARSABLE.gather(given.unparsable),
        valueless,
        stages.UNMEASURED.gather(given.unmeasured),
        stages.PREDICTIONS.gather(given.predictions),
    )
    findings.DROPPED.write(left_out, output.dropped)
