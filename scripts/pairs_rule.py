"""Decide by rule the pairs of some of the Field study's repositories."""

from snakemake.iocontainers import Snakemake

from agentdebt.field.pairs.reading import keeping, rule_on
from agentdebt.field.repositories import repositories_of
from agentdebt.jobs import job
from agentdebt.progress import counted
from agentdebt.tables.pairs import RULED_PART

snakemake: Snakemake

params, output = snakemake.params, snakemake.output
with job(snakemake), keeping(output.changes, params.characters) as keep:
    found = repositories_of(snakemake.input.aidev, **params.settings)
    repositories = counted(found, "repositories read")
    RULED_PART.write((row for own in repositories for row in rule_on(own, keep)), output.pairs)
