# The replication archive.

import hashlib

from pydantic import Secret

from agentdebt.archive.source import source_files
from agentdebt.core.rating.sheets import files_in
from agentdebt.core.runtime.stamps import with_stamps


def archived_state(wildcards):
    """Return a hash of all that the archive holds besides results. The study may hold a secret."""
    sheets = files_in(STUDY.audit.labels) if STUDY.audit else []
    stamps = with_stamps([*source_files().values(), *sheets])
    return hashlib.sha256(repr([STUDY.model_dump_json(), PROMPT, stamps]).encode()).hexdigest()


rule archive:
    input:
        tables=tables_in("results/"),
        stores=per_project(STORE),
    output:
        "results/replication.zip",
    log:
        "logs/archive.log",
    resources:
        **whole_study(gb=4, minutes_per_project=2),
    params:
        # Snakemake would record and print plain settings.
        study=lambda _: Secret(STUDY),
        file=lambda _: str(STUDY_FILE),
        state=archived_state,
    message:
        "Packaging the study"
    script:
        "../../scripts/archive/package.py"
