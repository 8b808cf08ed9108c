"""Gather the review comments, and embed them."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.review.comment import Comment
from agentdebt.review.config import CorpusKeys
from agentdebt.review.corpus import gather
from agentdebt.review.encoder import Encoder
from agentdebt.review.tables import ATTRITION, CORPUS
from agentdebt.review.vectors import write_vectors

params, output = snakemake.params, snakemake.output
with job(snakemake):
    comments, fates = gather(CorpusKeys(**params.sources), Path(params.ledger))
    CORPUS.write((own.row for own in comments), output.corpus)
    ATTRITION.write(fates, output.attrition)
    in_order = list(map(Comment.of, CORPUS.rows(output.corpus)))
    write_vectors(Encoder(params.encoder).with_vectors(in_order), output.vectors)
