# In the folder that `agentdebt replicate` sets up: an archive stands in for the stages before the
# patches, for live models, and for the analyzers that cannot be run.

from agentdebt.archive.analyzers import taken_analyzers
from agentdebt.archive.layout import results_of
from agentdebt.archive.study_files import read_archived

UNPACKED = STUDY.archive.unpacked
with user_messages.exit_on_user_error():
    ARCHIVED = read_archived(UNPACKED)
    TAKEN = taken_analyzers(ARCHIVED, UNPACKED)

GIVEN = [result for result in results_of(ARCHIVED) if result.is_given(ARCHIVED, TAKEN)]
GIVEN_BY_PROJECT = {
    result._replace(names=result.names | {"project": "{project}"}).path: None
    for result in GIVEN
    if "project" in result.names
}


rule replicate:
    input:
        [result.path for result in results_of(STUDY)],
    message:
        "Every table is recomputed"


rule restore_study:
    output:
        tables=[result.path for result in GIVEN if "project" not in result.names],
        # A live model counts as a recorded one here, and has no predictions.
        empty=expand(PREDICTIONS, model=ARCHIVED.live),
    resources:
        **needs(gb=2, minutes=15),
    params:
        unpacked=lambda _: str(UNPACKED),
    message:
        "Taking the whole study's given tables from the archive"
    script:
        "../../scripts/archive/restore.py"


rule restore_project:
    output:
        store=directory(STORE),
        tables=list(GIVEN_BY_PROJECT),
        squad=[from_squad(name) for name in STUDY.squad.tables],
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
        tasks=TASKS,
    output:
        **ASSESSMENT,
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


# These go before whichever rule makes the same file in a study of one's own.
STAND_INS = ("restore_study", "restore_project", "archived_patches")
for stage in workflow.rules:
    # An input written as `rules.NAME.output` would insist on that rule.
    stage.dependencies.clear()
    if stage.name not in STAND_INS:
        workflow.ruleorder(*STAND_INS, stage.name)
