"""List the patches on which the verification and the imported test results disagree."""

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.verification import DISAGREEMENTS
from agentdebt.replay.verification.evidence import read_evidence, read_results
from agentdebt.replay.verification.imported import disagreement

given = snakemake.input
with job(snakemake):
    results = read_results(given.tested)
    rows = [
        own.run | {"project": project, "resolved": own.resolved, "cause": cause}
        for project in snakemake.params.projects
        for own in read_evidence(given, project, results)
        if own.run
        and own.model in snakemake.params.tested
        and (cause := disagreement(own.status, own.run, own.resolved))
    ]
    DISAGREEMENTS.write(rows, snakemake.output[0])
