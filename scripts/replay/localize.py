"""Score every model's localization in one project, and that of a plain search."""

from functools import partial
from pathlib import Path

from agentdebt.code.analyzers.facts import facts_of
from agentdebt.code.sources import open_sources
from agentdebt.core.runtime.jobs import job
from agentdebt.replay.analysis.localization import score_localization
from agentdebt.replay.patches.patches import Assessment
from agentdebt.replay.tables.stages import ASSESSMENT, ISSUES, SCORES, TASKS
from agentdebt.replay.tasks.markup import readable_text

given, params = snakemake.input, snakemake.params
with job(snakemake), open_sources(given.store, params.roles) as sources:
    assessments = {
        author: Assessment(
            **{name: table.rows(given[name][i]) for name, table in ASSESSMENT.items()}
        )
        for i, author in enumerate(params.authors)
    }
    tasks = {task["issue"]: task for task in TASKS.rows(given.tasks) if task["weight"]}
    texts = {
        row["issue"]: readable_text(row)
        for row in ISSUES.stream(given.issues, ["issue", "title", "description"])
        if row["issue"] in tasks
    }
    facts = partial(facts_of, store=sources.store, cache=Path(params.cache))
    bases = sources.store.oldest_first({task["base"] for task in tasks.values()})
    position = {base: at for at, base in enumerate(bases)}
    ordered = sorted(tasks.values(), key=lambda task: position[task["base"]])
    scores = score_localization(sources, facts, ordered, texts, assessments)
    SCORES.write(scores, snakemake.output[0])
