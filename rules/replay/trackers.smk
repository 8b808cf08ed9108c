# Issues from Jira and GitHub.

from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.replay.issues.config import TrackerKeys
from agentdebt.replay.tables import stages


def tracker_snapshot(wildcards):
    """Return the ledger's folder of the tracker's responses, which `agentdebt refresh` changes.

    It is no output, since Snakemake would delete that before each job.
    """
    return str(latest_snapshot(STUDY.ledger, project_of(wildcards).issues.source))


rule tracker:
    output:
        stages.REPORTED.file,
    log:
        "logs/tracker/{project}.log",
    wildcard_constraints:
        project=projects_with(TrackerKeys),
    localrule: True
    resources:
        **needs(gb=2, minutes=720),
    params:
        settings=lambda wildcards: project_of(wildcards).issues.model_dump(),
        snapshot=tracker_snapshot,
        code=lambda wildcards: project_of(wildcards).issues.reader,
    message:
        "{wildcards.project}: reading issues from the tracker"
    script:
        "../../scripts/replay/tracker.py"


FETCHED += [
    stages.REPORTED.file.format(project=name)
    for name, project in STUDY.projects.items()
    if isinstance(project.issues, TrackerKeys)
]
