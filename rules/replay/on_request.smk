# Files about one issue, made only when they are named as targets.

from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.replay.authors import HUMAN
from agentdebt.replay.tables import stages


rule diff:
    input:
        store=STORE,
        tasks=stages.TASKS.file,
        patches=stages.PATCHES.file,
    output:
        diff=f"{ATTEMPT}/patch.diff",
        summary=f"{ATTEMPT}/attempt.json",
    log:
        "logs/diff/{project}/{issue}/{model}.log",
    wildcard_constraints:
        model=one_of([HUMAN, *STUDY.recorded]),
    resources:
        **needs(gb=2, minutes=15),
    message:
        "Writing {output.diff}"
    script:
        "../../scripts/replay/diff.py"


rule ast:
    input:
        **rules.diff.input,
    output:
        f"{PROJECT}/asts/{{issue}}/{{model}}.json",
    log:
        "logs/ast/{project}/{issue}/{model}.log",
    resources:
        **needs(gb=2, minutes=15),
    params:
        roles=roles_of,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/declarations.py"


rule dossier:
    input:
        **rules.diff.input,
        entities=ASSESSMENT["entities"],
        tool=lambda wildcards: tool_of(wildcards.analyzer),
    output:
        f"{PROJECT}/sat/{{analyzer}}/{{issue}}/{{model}}.json",
    log:
        "logs/dossier/{project}/{analyzer}/{issue}/{model}.log",
    wildcard_constraints:
        analyzer=one_of(BY_FILE),
    resources:
        **needs(gb=4, minutes=60),
    params:
        roles=roles_of,
        cache=FACTS,
        catalogue=CATALOGUE,
        arguments=lambda wildcards: arguments_of(wildcards.analyzer),
        code=lambda wildcards: PER_FILE[wildcards.analyzer].code,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/dossier.py"


rule diff_dossier:
    input:
        **rules.diff.input,
    output:
        f"{PROJECT}/sat/diff/{{issue}}/{{model}}.json",
    log:
        "logs/diff_dossier/{project}/{issue}/{model}.log",
    resources:
        **needs(gb=2, minutes=15),
    params:
        roles=roles_of,
        catalogue=CATALOGUE,
    message:
        "Writing {output}"
    script:
        "../../scripts/replay/diff_dossier.py"


use rule snapshots as snapshot with:
    input:
        **rules.snapshots.input,
        others=SNAPSHOT_LIST,
    output:
        f"{PROJECT}/snapshots/{{issue}}.json",
    log:
        "logs/snapshot/{project}/{issue}.log",
    message:
        "Writing {output}"
