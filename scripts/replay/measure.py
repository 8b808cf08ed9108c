"""Measure every state of one project with the per-file analyzers that share a job."""

from itertools import chain, product
from pathlib import Path

from agentdebt.code.analyzers.per_file import facts_for, fold_of
from agentdebt.code.analyzers.registry import reads
from agentdebt.code.analyzers.states import files_on, measure_states, unmeasured, warn_of_skipped
from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.code.analyzers.visit_order import plan_routes
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.patches.reading import PatchReader
from agentdebt.replay.tables.stages import RELEASES, TAGS, TASKS, UNMEASURED
from agentdebt.replay.tasks.releases import traced_releases
from agentdebt.replay.tasks.tasks import eligible

given, params, output = snakemake.input, snakemake.params, snakemake.output
names, threads, squad = params.analyzers, snakemake.threads, given.get("squad")
with job(snakemake), open_sources(given.store, params.roles) as sources:
    # An analyzer of another language measures nothing, and leaves its tables empty.
    is_read = reads(names[0], key_of(sources.language))
    tasks = TASKS.rows(given.tasks) if is_read else []
    patches = chain(*map(PatchReader(sources, params.authors, given).of, eligible(tasks)))
    tags = traced_releases(tasks, TAGS.rows(given.tags), params.evolution and is_read and not squad)
    routes = plan_routes(sources, patches, tags, threads)
    files = files_on(routes)
    facts = facts_for(names[0], files, sources, Path(params.cache), threads, params.arguments)
    folds = {name: fold_of(name, params.catalogue, sources.language) for name in names}
    measured = measure_states(routes, folds, facts, sources)
    for table in BY_PATCH:
        for (author, name), file in zip(product(params.authors, names), output[table], strict=True):
            measured[name].rows_of(table, author).write(file)
    left_out = unmeasured(files, facts)
    warn_of_skipped(snakemake.wildcards.project, names[0], left_out)
    for name, releases, file in zip(names, output.releases, output.unmeasured, strict=True):
        RELEASES.write(RELEASES.rows(squad) if squad else measured[name].releases, releases)
        UNMEASURED.write(left_out, file)
