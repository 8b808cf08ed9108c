"""Draw the sample that calibrates the pairs, hand it out, and read the raters' sheets."""

from pathlib import Path

from agentdebt.core.rating.handouts import Handouts
from agentdebt.core.runtime.jobs import job
from agentdebt.field.config import PairCalibration
from agentdebt.field.pairs.handouts import draw_cases, label_rows, rate
from agentdebt.field.pairs.tables import PAIR_LABELS
from agentdebt.field.tables import PULL_REQUESTS, REPOSITORIES

given, output = snakemake.input, snakemake.output
with job(snakemake):
    settings = PairCalibration.model_validate(snakemake.params.settings, context={"folder": Path()})
    synthetic = any(row["synthetic"] for row in REPOSITORIES.rows(given.repositories))
    cases = draw_cases(PULL_REQUESTS.rows(given.pull_requests), given.changes, settings)
    to = Handouts(Path(output[0]).parent, settings.seed, snakemake.params.title, synthetic)
    labels = rate(cases, snakemake.params.sheets, settings, to)
    PAIR_LABELS.write(label_rows(cases, labels), output.labels)
