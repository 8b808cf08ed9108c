"""Merge one project's verdicts with the imported test results, into a table for each author."""

from collections import defaultdict

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.verification import VERIFICATION
from agentdebt.replay.verification.evidence import read_evidence, read_results
from agentdebt.replay.verification.imported import merged

given = snakemake.input
with job(snakemake):
    rows = defaultdict(list)
    for own in read_evidence(given, snakemake.wildcards.project, read_results(given.tested)):
        rows[own.model].append({"issue": own.issue} | merged(own.status, own.run, own.resolved))
    for file, names in VERIFICATION.locate(snakemake.output):
        VERIFICATION.write(rows[names["model"]], file)
