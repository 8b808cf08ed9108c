"""Read which of a model's patches pass their tests."""

from snakemake.iocontainers import Snakemake

from agentdebt.agents.tested import read_test_results
from agentdebt.jobs import job
from agentdebt.tables.stages import TASKS, TEST_RESULTS

snakemake: Snakemake

issues = {
    wildcards["project"]: (task["issue"] for task in TASKS.stream(file, ["issue"]))
    for file, wildcards in TASKS.locate(snakemake.input.tasks)
}
with job(snakemake):
    results = read_test_results(snakemake.params.file, issues)
    TEST_RESULTS.write(results, snakemake.output[0])
