"""Gather the Field study's pull requests, choose those to compare, and compare them."""

from agentdebt.core.runtime.jobs import job
from agentdebt.field import tables as tables
from agentdebt.field.cohorts import balance, draw_baseline, match
from agentdebt.field.comparisons import compare_cohorts
from agentdebt.field.summary import attrition, summarise

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake):
    repositories = tables.REPOSITORIES_PART.gather(given.repositories)
    pulls = tables.MEASURED_PART.gather(given.pull_requests)
    commits = tables.COMMITS_PART.gather(given.commits)
    pulls["baseline"] = draw_baseline(pulls, params.reference, params.baseline, params.seed)
    pulls["match_id"] = match(pulls, params.reference)

    tables.PULL_REQUESTS.write(pulls, output.pull_requests)
    tables.COMMITS.write(commits, output.commits)
    tables.SMELLY_LINES.write(tables.SMELLY_LINES_PART.gather(given.smells), output.smells)
    tables.REPOSITORIES.write(repositories, output.repositories)
    tables.ATTRITION.write(attrition(pulls, commits, repositories), output.attrition)
    tables.SUMMARY.write(summarise(pulls, params.reference), output.summary)
    tables.BALANCE.write(balance(pulls, params.reference), output.balance)
    tables.TESTS.write(
        compare_cohorts(pulls, params.reference, params.alpha, params.seed), output.tests
    )
