"""Write the explorer of cases, and the case pages of a default run."""

from pathlib import Path

from agentdebt.code.analyzers.catalogue import read_catalogue
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.study_metrics import read_metrics
from agentdebt.replay.cases.case_list import CaseList
from agentdebt.replay.cases.contents import Contents
from agentdebt.replay.cases.explorer import write_explorer
from agentdebt.replay.cases.pages import CasePages
from agentdebt.replay.cases.selection import select
from agentdebt.replay.tables.answers import RULE_ANSWERS

params, results = snakemake.params, Path("results")
with job(snakemake):
    metrics = read_metrics(params.catalogue, params.analyzers, snakemake.input.stores)
    listed = Contents(metrics=metrics.listed, **params.shown)
    cases = CaseList(results, list(params.roles), listed, metrics)
    chosen = select(cases, RULE_ANSWERS.rows(snakemake.input.rule_answers))
    # A page is about one project, so it has the names of that project's tables.
    contents = Contents(metrics=read_catalogue(params.catalogue, params.analyzers), **params.shown)
    synthetic = CasePages(results, contents, [cases[at] for at in chosen]).write_all(params.roles)
    write_explorer(results, cases, chosen, synthetic)
