"""Link a project's issues to its commits, and take their text back to before the fix."""

from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.tables.stages import ISSUES, LINKS, REPORTED, SET_ASIDE
from agentdebt.replay.tasks.links import NEEDED, find_links
from agentdebt.replay.tasks.text import before_the_fix

given, params, output = snakemake.input, snakemake.params, snakemake.output
with job(snakemake), open_sources(given.store, params.roles) as sources:
    linked = find_links(sources, REPORTED.stream(given.reported, NEEDED), params.names)
    LINKS.write(linked.links, output.links)
    SET_ASIDE.write(linked.set_aside, output.set_aside)
    ISSUES.write_sorted(
        before_the_fix(REPORTED.stream(given.reported), linked.links), output.issues
    )
