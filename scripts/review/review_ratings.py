"""Draw the raters' sample of generated comments, hand it out, and read their sheets."""

from pathlib import Path

from agentdebt.core.rating.handouts import Handouts
from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import ReviewCalibration
from agentdebt.review.evaluation.handouts import draw, rate
from agentdebt.review.tables import ANSWERS, CASES, CORPUS, RATINGS

given, output = snakemake.input, snakemake.output
with job(snakemake):
    settings = ReviewCalibration.model_validate(snakemake.params.settings)
    cases = {row["id"]: row for row in CASES.rows(given.cases)}
    answers = (
        row | {"model": names["model"], "k": int(names["k"])}
        for file, names in ANSWERS.locate(given.answers)
        for row in ANSWERS.rows(file)
    )
    synthetic = bool(CORPUS.frame(given.corpus, ["synthetic"])["synthetic"].any())
    to = Handouts(Path(output[0]).parents[1], settings.seed, snakemake.params.title, synthetic)
    RATINGS.write(rate(cases, draw(cases, answers, settings), settings, to), output.ratings)
