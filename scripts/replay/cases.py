"""Write the case pages of a default run, and their index."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.replay.cases.pages import Shown, select, write_cases

params, output = snakemake.params, snakemake.output
with job(snakemake):
    selection = select(snakemake.input.candidates)
    places = Path(output.page), Path(output.folder)
    shown = Shown(tuple(params.analyzers), params.verdicts)
    write_cases(Path("results"), selection, params.roles, shown, *places)
