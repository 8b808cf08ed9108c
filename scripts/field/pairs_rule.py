"""Decide by rule the pairs of some of the Field study's repositories."""

from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.field.pairs.reading import change_writer, decide_by_rule
from agentdebt.field.pairs.tables import RULED_PART
from agentdebt.field.repositories import repositories_of

params, output = snakemake.params, snakemake.output
with job(snakemake), change_writer(output.changes, params.characters) as keep:
    found = repositories_of(snakemake.input.aidev, **params.settings)
    repositories = counted(found, "repositories read")
    RULED_PART.write(
        (row for own in repositories for row in decide_by_rule(own, keep)), output.pairs
    )
