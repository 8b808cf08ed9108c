"""Compare each model with the human, like for like."""

import pandas as pd

from agentdebt.code.analyzers.tables import FINDINGS
from agentdebt.core.runtime.jobs import job
from agentdebt.core.stats.calibrated import Thresholds
from agentdebt.replay.analysis.changes import read_changes
from agentdebt.replay.analysis.debt import measured_patches
from agentdebt.replay.analysis.design import Design
from agentdebt.replay.analysis.patch_matrix import read_patch_matrix
from agentdebt.replay.analysis.scores import read_scores
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.answers.basis import Comparable, Verdicts
from agentdebt.replay.answers.debt import contrasts
from agentdebt.replay.answers.overview import Overview
from agentdebt.replay.answers.rules import compare_rules, introducing
from agentdebt.replay.answers.splits import Splits, days_of_fixes
from agentdebt.replay.tables import answers

given, output, params = snakemake.input, snakemake.output, snakemake.params
with job(snakemake):
    study, thresholds = params.study, Thresholds(**params.thresholds)
    metrics = read_metrics(params.catalogue, study["analyzers"], given.stores)
    design = Design(study["models"], metrics.listed)
    matrix = read_patch_matrix(given, design.models)
    scores, known = read_scores(given.scores, matrix), Verdicts(matrix, study["tested"])
    changes = read_changes(given.metrics, matrix, metrics)
    models = [Comparable(scores, known, model) for model in design.models]
    fixed = days_of_fixes(matrix.tasks, given.commits, given.issues)
    splits = Splits(matrix.tasks, metrics.languages, fixed, params.trained_until)

    found = list(contrasts(models, changes, design.metrics, thresholds))
    answers.ANSWERS.write((own.answer() for own in found), output.answers)
    answers.ANSWER_PARTS.write((row for own in found for row in own.parts(splits)), output.parts)
    with answers.DIFFERENCES.writer(output.differences) as write:
        for at in splits.projects.values() if found else ():
            write(pd.concat(own.cases(at) for own in found))

    findings = (FINDINGS.gather(given.findings, project) for project in study["projects"])
    introduced = introducing((metrics.named(own, "rule") for own in findings), matrix)
    measured = measured_patches(changes, design)
    rules = (compare_rules(introduced, own, measured, thresholds.alpha, metrics) for own in models)
    answers.RULE_ANSWERS.write((row for own in rules for row in own), output.rule_answers)

    answers.OVERVIEW.write(Overview(scores, known).rows(splits, thresholds.alpha), output.overview)
