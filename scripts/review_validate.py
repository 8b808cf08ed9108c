"""Predict each given label from the other folds."""

from snakemake.iocontainers import Snakemake

from agentdebt.config.review import Labelling
from agentdebt.jobs import job
from agentdebt.review.stored import read_embedded
from agentdebt.review.validation import cross_validate
from agentdebt.tables.review import CORPUS, FOLDS

snakemake: Snakemake

given, settings = snakemake.input, snakemake.params.settings
with job(snakemake):
    corpus, terms = (
        read_embedded(CORPUS, given.corpus, given.vectors),
        Labelling(**settings["labeller"]),
    )
    rows = cross_validate(corpus, snakemake.wildcards.split, terms, settings["seed"])
    FOLDS.write(rows, snakemake.output[0])
