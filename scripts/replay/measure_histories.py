"""Measure the releases of one project's carried and chained histories with per-file analyzers."""

from pathlib import Path

from agentdebt.code.analyzers.per_file import facts_for, fold_of
from agentdebt.code.analyzers.registry import reads
from agentdebt.code.analyzers.states import files_on, measure_states
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.chains.measuring import history_rows, routes_to
from agentdebt.replay.tables.chains import CARRIED_RELEASES, HISTORY_METRICS

given, params, names = snakemake.input, snakemake.params, snakemake.params.analyzers
with job(snakemake), open_sources(given.store, params.roles) as sources:
    # An analyzer of another language measures nothing, and leaves its table empty.
    files = given.histories if reads(names[0], key_of(sources.language)) else []
    releases = [row for file in files for row in CARRIED_RELEASES.rows(file)]
    routes = routes_to(sources, releases)
    facts = facts_for(names[0], files_on(routes), sources, Path(params.cache), 1, params.arguments)
    folds = {name: fold_of(name, params.catalogue, sources.language) for name in names}
    measured = measure_states(routes, folds, facts, sources)
    for name, file in zip(names, snakemake.output, strict=True):
        HISTORY_METRICS.write(history_rows(releases, measured[name]), file)
