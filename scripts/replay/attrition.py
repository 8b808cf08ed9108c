"""Account for every issue, prediction, patch and file."""

import pandas as pd

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.code.analyzers.tables import METRICS
from agentdebt.core.git.store import Store
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.attrition import attrition, conduct, dropped, without_values
from agentdebt.replay.tables import findings, stages
from agentdebt.replay.tasks.history import describe_project
from agentdebt.replay.tasks.sample import in_issue_sample

given, output, study = snakemake.input, snakemake.output, snakemake.params.study

with job(snakemake):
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
    findings.PATCH_COUNTS.write(
        conduct(in_issue_sample(patches, tasks), study["authors"]), output.conduct
    )
    findings.ATTEMPTS.write(patches.dropna(subset="key"), output.attempts)
    metrics = read_catalogue(snakemake.params.catalogue, study["analyzers"])
    valueless = pd.concat(
        without_values(
            METRICS.scan(given.metrics, [*METRICS.columns], name),
            patches[patches["project"] == name],
            stages.RELEASES.gather(given.releases, name),
            metrics,
        )
        for name in study["projects"]
    )
    left_out = dropped(
        tasks,
        patches,
        stages.UNPARSABLE.gather(given.unparsable),
        valueless,
        stages.UNMEASURED.gather(given.unmeasured),
        stages.PREDICTIONS.gather(given.predictions),
    )
    findings.DROPPED.write(left_out, output.dropped)
