# Issues from Jira and GitHub.

from agentdebt.replay.issues.config import TrackerKeys
from agentdebt.core.ledger.snapshots import latest_snapshot


def tracker_snapshot(wildcards):
    """The pages are no output, which Snakemake would delete. A refresh changes this path."""
    return str(latest_snapshot(STUDY.ledger, project_of(wildcards).issues.source))


rule tracker:
    output:
        REPORTED,
    wildcard_constraints:
        project=projects_with(TrackerKeys),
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
