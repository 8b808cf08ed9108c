# The replication archive. The imports are late, since every job on a cluster reads this file.

from pydantic import Secret

from agentdebt.core.runtime.stamps import with_stamps


def archived_results(wildcards):
    from agentdebt.archive.layout import results_of

    return [result.path for result in results_of(STUDY)]


def archived_state(wildcards):
    """Of what the archive holds besides results. A hash, since the study may hold a secret."""
    from agentdebt.archive.source import source_files

    sheets = files_in(STUDY.audit.labels) if STUDY.audit else []
    stamps = with_stamps([*source_files().values(), *sheets])
    return hashlib.sha256(repr([STUDY.model_dump_json(), PROMPT, stamps]).encode()).hexdigest()


if STUDY.archive.unpacked:

    include: "replicate.smk"

else:

    rule archive:
        input:
            tables=archived_results,
            stores=every(STORE),
        output:
            "results/replication.zip",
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
