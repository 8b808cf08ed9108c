"""Measure the releases of one project's histories, and its chains' steps, by per-file analyzers."""

from pathlib import Path

from agentdebt.code.analyzers.per_file import facts_for, fold_of
from agentdebt.code.analyzers.registry import reads
from agentdebt.code.analyzers.states import files_on, measure_states, unmeasured, warn_of_skipped
from agentdebt.code.languages.registry import key_of
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.chains.measuring import history_rows, routes_to
from agentdebt.replay.chains.step_metrics import routes_through, step_rows
from agentdebt.replay.tables.chains import (
    CARRIED_RELEASES,
    CHAINED_METRICS,
    CHAINED_PATCHES,
    HISTORY_METRICS,
)
from agentdebt.replay.tables.stages import TASKS

given, params, names = snakemake.input, snakemake.params, snakemake.params.analyzers
with job(snakemake), open_sources(given.store, params.roles) as sources:
    # An analyzer of another language measures nothing, and leaves its table empty.
    is_read = reads(names[0], key_of(sources.language))
    releases = [row for file in given.histories if is_read for row in CARRIED_RELEASES.rows(file)]
    steps = {
        own["model"]: CHAINED_PATCHES.rows(file) if is_read else []
        for file, own in CHAINED_PATCHES.locate(given.chained)
    }
    routes = routes_to(sources, releases)
    chained = routes_through(sources, TASKS.rows(given.tasks), steps) if steps else []
    files = files_on(routes + chained)
    facts = facts_for(names[0], files, sources, Path(params.cache), 1, params.arguments)
    whose = f"{snakemake.wildcards.project}'s histories"
    warn_of_skipped(whose, names[0], unmeasured(files, facts), listed=False)
    folds = {name: fold_of(name, params.catalogue, sources.language) for name in names}
    measured = measure_states(routes, folds, facts, sources)
    for name, file in zip(names, snakemake.output.releases, strict=True):
        HISTORY_METRICS.write(history_rows(releases, measured[name]), file)
    measured = measure_states(chained, folds, facts, sources)
    for file, own in CHAINED_METRICS.locate(snakemake.output.steps):
        model = own["model"]
        CHAINED_METRICS.write(step_rows(model, steps[model], measured[own["analyzer"]]), file)
