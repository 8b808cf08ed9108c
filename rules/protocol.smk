# The protocol of this run, beside the one that `agentdebt freeze` recorded.
# The imports are late, since every job on a cluster reads this file.


def frozen_protocol(wildcards):
    from agentdebt.study.protocol.frozen import frozen_file

    frozen = frozen_file(STUDY_FILE)
    return frozen if frozen.exists() else None


def generated_definitions(wildcards):
    from agentdebt.study.protocol.settings import defining_files

    return [generated(file) for file in defining_files(STUDY).values() if STUDY.generates(file)]


def declared_protocol(wildcards):
    from agentdebt.study.protocol.record import declared

    return declared(STUDY)


def announce_deviations():
    if any(job.rule.name == "protocol" for job in workflow.dag.jobs):
        from agentdebt.study.protocol.deviations import warn_of_deviations
        from agentdebt.core.tables.protocol import PROTOCOL

        if Path(table := rules.protocol.output[0]).exists():
            warn_of_deviations(PROTOCOL.rows(table))


rule protocol:
    input:
        generated_definitions,
        tasks=every(TASKS),
        issues=every(rules.links.output.issues),
        tags=every(TAGS),
    output:
        "results/tables/protocol.csv",
    resources:
        **whole_study(gb=2, minutes_per_project=0.1),
    params:
        declared=declared_protocol,
        frozen=frozen_protocol,
    message:
        "Noting the protocol"
    script:
        "../scripts/protocol.py"
