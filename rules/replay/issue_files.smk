# Issues from the files that users bring.

from pydantic import SecretStr

from agentdebt.replay.issues.files.config import IssuesFile
from agentdebt.core.io.records import CSV_SUFFIXES
from agentdebt.core.ledger.snapshots import latest_snapshot

INDEX = "resources/cache/exports/{export}"
DOWNLOAD = "resources/cache/downloads/{export}.done"


def file_id(issues):
    """The same for all projects that read a file alike, whichever others the study has."""
    return hashlib.sha256(repr((issues.file, issues.columns)).encode()).hexdigest()[:16]


ISSUE_FILES = {
    file_id(project.issues): project.issues
    for project in STUDY.projects.values()
    if isinstance(project.issues, IssuesFile)
}


def file_place(issues):
    """The user's file, or the folder of its download.

    A download is no output, which Snakemake would delete. A refresh changes its folder.
    """
    if is_address(issues.file):
        return str(latest_snapshot(STUDY.ledger, issues.file))
    return Path(issues.file)


def file_address(issues):
    """Snakemake records and prints plain parameters, and an address may hold a secret."""
    return SecretStr(issues.file) if is_address(issues.file) else None


def index_of(issues):
    name = issues.file.partition("?")[0] if is_address(issues.file) else issues.file
    is_shared_csv = issues.repo and name.lower().endswith(CSV_SUFFIXES)
    return INDEX.format(export=file_id(issues)) if is_shared_csv else []


def download_of(issues):
    return DOWNLOAD.format(export=file_id(issues)) if is_address(issues.file) else []


# Apart from reading the file, which may happen on a node without the internet.
rule download:
    output:
        touch(DOWNLOAD),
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
        REPORTED,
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
