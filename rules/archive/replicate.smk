# In the folder that `agentdebt replicate` sets up: an archive stands in for the stages before the
# patches, for live models, and for the analyzers that cannot be run.

from agentdebt.archive.analyzers import taken_analyzers
from agentdebt.archive.layout import is_given
from agentdebt.archive.study_files import read_archived
from agentdebt.cli import snakemake_internals
from agentdebt.core.runtime import user_messages
from agentdebt.replay.tables import chains, stages
from agentdebt.study.tables import table_files

UNPACKED = STUDY.archive.unpacked
with user_messages.exit_on_user_error():
    ARCHIVED = read_archived(UNPACKED)
    TAKEN = taken_analyzers(ARCHIVED, UNPACKED)

GIVEN = [result for result in table_files(ARCHIVED) if is_given(result, ARCHIVED, TAKEN)]
GIVEN_BY_PROJECT = {
    result._replace(names=result.names | {"project": "{project}"}).path: None
    for result in GIVEN
    if "project" in result.names
}


rule replicate:
    input:
        tables_in("results/"),
    message:
        "Every table is recomputed"


rule restore_study:
    output:
        tables=[result.path for result in GIVEN if "project" not in result.names],
        # A live model counts as a recorded one here, and has no predictions.
        empty=expand(stages.PREDICTIONS.file, model=ARCHIVED.live),
    log:
        "logs/restore_study.log",
    resources:
        **needs(gb=2, minutes=15),
    params:
        unpacked=lambda _: str(UNPACKED),
    message:
        "Taking the whole study's given tables from the archive"
    script:
        "../../scripts/archive/restore.py"


if STUDY.projects:

    rule restore_project:
        output:
            store=directory(STORE),
            tables=list(GIVEN_BY_PROJECT),
            squad=[from_squad(name) for name in STUDY.squad.tables],
        log:
            "logs/restore_project/{project}.log",
        resources:
            **needs(gb=4, minutes=60),
        params:
            unpacked=lambda _: str(UNPACKED),
        message:
            "{wildcards.project}: taking the git objects and tasks from the archive"
        script:
            "../../scripts/archive/restore.py"

    rule archived_patches:
        input:
            store=STORE,
            tasks=stages.TASKS.file,
        output:
            **ASSESSMENT,
        log:
            "logs/archived_patches/{project}/{model}.log",
        wildcard_constraints:
            model=one_of(ARCHIVED.live),
        resources:
            **needs(gb=2, minutes=60),
        params:
            roles=roles_of,
            unpacked=lambda _: str(UNPACKED),
        message:
            "{wildcards.project}: assessing the archived attempts of {wildcards.model}"
        script:
            "../../scripts/archive/archived_patches.py"

    rule archived_chain:
        input:
            **CHAIN_FILES,
        output:
            releases=chains.CHAINED_RELEASES.file,
            tasks=chains.CHAINED_TASKS.file,
            patches=chains.CHAINED_PATCHES.file,
        log:
            "logs/archived_chain/{project}/{model}.log",
        wildcard_constraints:
            model=one_of(STUDY.chained),
        resources:
            **needs(gb=2, minutes=240),
        params:
            roles=roles_of,
            unpacked=lambda _: str(UNPACKED),
        message:
            "{wildcards.project}: following the archived chain of {wildcards.model}"
        script:
            "../../scripts/archive/archived_chain.py"


# These go before whichever rule makes the same file in a study of one's own.
snakemake_internals.prefer(workflow, ["restore_study", "restore_project", "archived_patches"])
