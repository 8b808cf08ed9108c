# Issues from the files that users bring.

import hashlib
from pathlib import Path

from pydantic import SecretStr

from agentdebt.core.config.section import is_address
from agentdebt.core.io.records import CSV_SUFFIXES
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.replay.issues.files.config import IssuesFile
from agentdebt.replay.tables import stages

INDEX = "resources/cache/exports/{export}"
DOWNLOAD = "resources/cache/downloads/{export}.done"


def file_id(issues):
    """Return a name for the file, which is the same for all projects that read it alike."""
    return hashlib.sha256(repr((issues.file, issues.columns)).encode()).hexdigest()[:16]


ISSUE_FILES = {
    file_id(project.issues): project.issues
    for project in STUDY.projects.values()
    if isinstance(project.issues, IssuesFile)
}


def file_place(issues):
    """Return the user's file, or the folder of its download, which `agentdebt refresh` changes.

    A download is no output, since Snakemake would delete that before each job.
    """
    if is_address(issues.file):
        return str(latest_snapshot(STUDY.ledger, issues.file))
    return Path(issues.file)


def file_address(issues):
    """Return the file's address as a secret, since Snakemake prints plain parameters."""
    return SecretStr(issues.file) if is_address(issues.file) else None


def index_of(issues):
    name = issues.file.partition("?")[0] if is_address(issues.file) else issues.file
    is_shared_csv = issues.repo and name.lower().endswith(CSV_SUFFIXES)
    return INDEX.format(export=file_id(issues)) if is_shared_csv else []


def download_of(issues):
    return DOWNLOAD.format(export=file_id(issues)) if is_address(issues.file) else []


FETCHED += filter(None, map(download_of, ISSUE_FILES.values()))


# This is a job of its own, since the file may be read on a node without the internet.
rule download:
    output:
        touch(DOWNLOAD),
    log:
        "logs/download/{export}.log",
    localrule: True
    resources:
        **needs(gb=1, minutes=240),
    params:
        address=lambda wildcards: file_address(ISSUE_FILES[wildcards.export]),
        place=lambda wildcards: file_place(ISSUE_FILES[wildcards.export]),
    message:
        "Downloading a file of issues"
    script:
        "../../scripts/replay/download.py"


rule index_export:
    input:
        download=lambda wildcards: download_of(ISSUE_FILES[wildcards.export]),
        file=lambda wildcards: generated(ISSUE_FILES[wildcards.export].file),
    output:
        directory(INDEX),
    log:
        "logs/index_export/{export}.log",
    resources:
        **needs(gb=2, minutes=240),
    params:
        address=lambda wildcards: file_address(ISSUE_FILES[wildcards.export]),
        place=lambda wildcards: file_place(ISSUE_FILES[wildcards.export]),
        columns=lambda wildcards: ISSUE_FILES[wildcards.export].columns.model_dump(),
    message:
        "Sorting a shared file's issues by project into {output}"
    script:
        "../../scripts/replay/index_issue_file.py"


rule export:
    input:
        file=lambda wildcards: generated(project_of(wildcards).issues.file),
        download=lambda wildcards: download_of(project_of(wildcards).issues),
        by_project=lambda wildcards: index_of(project_of(wildcards).issues),
    output:
        stages.REPORTED.file,
    log:
        "logs/export/{project}.log",
    wildcard_constraints:
        project=projects_with(IssuesFile),
    group:
        "mining"
    resources:
        **needs(gb=2, minutes=20),
    params:
        address=lambda wildcards: file_address(project_of(wildcards).issues),
        place=lambda wildcards: file_place(project_of(wildcards).issues),
        repo=lambda wildcards: project_of(wildcards).issues.repo,
        reading=lambda wildcards: project_of(wildcards).issues.model_dump(exclude={"file", "repo"}),
    message:
        "{wildcards.project}: reading issues"
    script:
        "../../scripts/replay/read_issue_file.py"
