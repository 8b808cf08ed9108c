"""Download the encoder, and ask GitHub for what has changed in its review threads."""

from pathlib import Path

from agentdebt.core.runtime.jobs import job
from agentdebt.review.config import CorpusKeys
from agentdebt.review.encoder import Encoder
from agentdebt.review.github_threads import GitHubThreads

params = snakemake.params
sources = CorpusKeys(**params.sources)
with job(snakemake):
    Encoder(params.encoder)
    for source in sources.fetched:
        GitHubThreads(sources, Path(params.ledger), source).fetch()
