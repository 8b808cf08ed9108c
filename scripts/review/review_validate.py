"""Predict each given label from the other folds."""

from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import Labelling
from agentdebt.review.tables import CORPUS, FOLDS
from agentdebt.review.validation import cross_validate
from agentdebt.review.vectors import read_embedded

given, settings = snakemake.input, snakemake.params.settings
with job(snakemake):
    corpus, terms = (
        read_embedded(CORPUS, given.corpus, given.vectors),
        Labelling(**settings["labeller"]),
    )
    rows = cross_validate(corpus, snakemake.wildcards.split, terms, settings["seed"])
    FOLDS.write(rows, snakemake.output[0])
