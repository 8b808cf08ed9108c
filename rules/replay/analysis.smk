# The three research questions, and the account of what was left out.

from agentdebt.code.analyzers import tables as measured
from agentdebt.code.analyzers.registry import PER_FILE
from agentdebt.replay.tables import answers, findings, inference, stages, verification

# The built-in analyzers leave in the cache what localization needs of each file, so it waits for them.
BUILT_IN = [name for name in STUDY.per_file_analyzers if PER_FILE[name].job == "built_in"]
PARSED = expand(stages.RELEASES.file, analyzer=BUILT_IN[:1], allow_missing=True)


rule localize:
    input:
        **{name: per_author(pattern) for name, pattern in ASSESSMENT.items()},
        store=STORE,
        issues=stages.ISSUES.file,
        tasks=stages.TASKS.file,
        parsed=ancient(PARSED),
    output:
        stages.SCORES.file,
    log:
        "logs/localize/{project}.log",
    group:
        ASSESSING
    resources:
        **needs(gb=4, minutes=90),
    params:
        authors=STUDY.authors,
        roles=roles_of,
        cache=FACTS,
    message:
        "{wildcards.project}: scoring localization"
    script:
        "../../scripts/replay/localize.py"


rule localization:
    input:
        scores=every(stages.SCORES),
    output:
        findings.LOCALIZATION.file,
    log:
        "logs/localization.log",
    resources:
        **whole_study(gb=2, minutes_per_project=0.1),
    params:
        projects=list(STUDY.projects),
    message:
        "Joining the localization scores"
    script:
        "../../scripts/replay/localization.py"


rule debt:
    input:
        **CHANGES,
        findings=every(measured.FINDINGS),
    output:
        debt=findings.DEBT.file,
        findings=findings.FINDINGS_BY_RULE.file,
    log:
        "logs/debt.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        study=PROJECTS_AND_ANALYZERS | {"models": STUDY.authors[1:]},
        catalogue=CATALOGUE,
    message:
        "Summarising debt"
    script:
        "../../scripts/replay/debt.py"


rule answers:
    input:
        **CHANGES,
        verdicts=every(verification.VERIFICATION),
        findings=every(measured.FINDINGS),
        scores=every(stages.SCORES),
        commits=every(stages.COMMITS),
    output:
        answers=answers.ANSWERS.file,
        parts=answers.ANSWER_PARTS.file,
        differences=answers.DIFFERENCES.file,
        rule_answers=answers.RULE_ANSWERS.file,
        overview=answers.OVERVIEW.file,
    log:
        "logs/answers.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        study=PROJECTS_AND_ANALYZERS | {"models": STUDY.registered, "tested": STUDY.tested},
        trained_until={name: str(day) for name, day in STUDY.trained_until.items()},
        thresholds=THRESHOLDS,
        catalogue=CATALOGUE,
    message:
        "Answering the questions"
    script:
        "../../scripts/replay/answers.py"


rule frameworks:
    input:
        **CHANGES,
        verdicts=every(verification.VERIFICATION),
        scores=every(stages.SCORES),
    output:
        answers.FRAMEWORKS.file,
    log:
        "logs/frameworks.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.1),
    params:
        study=PROJECTS_AND_ANALYZERS | {"models": STUDY.registered, "tested": STUDY.tested},
        pairings=[own._asdict() for own in STUDY.pairings],
        thresholds=THRESHOLDS,
        catalogue=CATALOGUE,
    message:
        "Setting the agents of each model side by side"
    script:
        "../../scripts/replay/frameworks.py"


rule trajectories:
    input:
        **CHANGES,
        verdicts=every(verification.VERIFICATION),
        releases=every(stages.RELEASES),
    output:
        trajectories=findings.TRAJECTORIES.file,
        slopes=findings.SLOPES.file,
    log:
        "logs/trajectories.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        **PROJECTS_AND_ANALYZERS,
        design=DESIGN,
        catalogue=CATALOGUE,
    message:
        "Tracing trajectories over releases"
    script:
        "../../scripts/replay/trajectories.py"


rule hypotheses:
    input:
        **CHANGES,
        **rules.trajectories.output,
        verdicts=every(verification.VERIFICATION),
        scores=every(stages.SCORES),
        tags=every(stages.TAGS),
    output:
        tests=inference.TESTS.file,
        sensitivity=inference.SENSITIVITY.file,
        scores=inference.MEAN_SCORES.file,
    log:
        "logs/hypotheses.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.6),
    params:
        design=DESIGN,
        analyzers=STUDY.analyzers,
        repeats=list(STUDY.repeats),
        thresholds=THRESHOLDS,
        catalogue=CATALOGUE,
    message:
        "Testing the hypotheses"
    script:
        "../../scripts/replay/hypotheses.py"


rule stability:
    input:
        **CHANGES,
        scores=every(stages.SCORES),
        entities=every(stages.ENTITIES),
        entities_by_lines=every(stages.ENTITIES_BY_LINES),
    output:
        findings.STABILITY.file,
    log:
        "logs/stability.log",
    resources:
        **whole_study(gb=4, minutes_per_project=0.2),
    params:
        study=PROJECTS_AND_ANALYZERS | {"repeats": STUDY.repeats},
        catalogue=CATALOGUE,
    message:
        "Comparing the repetitions"
    script:
        "../../scripts/replay/stability.py"


rule attrition:
    input:
        stores=per_project(STORE),
        reported=every(stages.REPORTED),
        tags=every(stages.TAGS),
        tasks=every(stages.TASKS),
        patches=every(stages.PATCHES),
        unparsable=every(stages.UNPARSABLE),
        metrics=every(measured.METRICS),
        releases=every(stages.RELEASES),
        unmeasured=every(stages.UNMEASURED),
        predictions=every(stages.PREDICTIONS),
    output:
        projects=findings.PROJECTS.file,
        attrition=findings.ATTRITION.file,
        conduct=findings.PATCH_COUNTS.file,
        attempts=findings.ATTEMPTS.file,
        dropped=findings.DROPPED.file,
    log:
        "logs/attrition.log",
    resources:
        **whole_study(gb=6, minutes_per_project=0.1),
    params:
        study=PROJECTS_AND_ANALYZERS | {"authors": STUDY.authors},
        catalogue=CATALOGUE,
    message:
        "Accounting for what was left out"
    script:
        "../../scripts/replay/attrition.py"
