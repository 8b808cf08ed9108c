"""Label the whole corpus, and fit what the reviewer uses."""

import pickle
from pathlib import Path

from agentdebt.core.runtime import user_messages
from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import Labelling
from agentdebt.review.labeller import self_train
from agentdebt.review.routing import fit_router
from agentdebt.review.tables import COMMENTS, CORPUS
from agentdebt.review.vectors import read_embedded

given, settings = snakemake.input, snakemake.params.settings
with job(snakemake):
    corpus = read_embedded(CORPUS, given.corpus, given.vectors)
    comments, labeller = self_train(corpus, Labelling(**settings["labeller"]), settings["seed"])
    if not labeller and not all(own.category for own in comments):
        user_messages.warn(
            "too few comments have a given category to learn from, so the others get none; add a "
            "labelled file to `review.corpus`"
        )
    COMMENTS.write((own.row for own in comments), snakemake.output.comments)
    router = fit_router(comments, settings["router"], settings["seed"])
    Path(snakemake.output.fitted).write_bytes(pickle.dumps((labeller, router)))
