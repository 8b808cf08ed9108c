"""Split the corpus, and retrieve and route with nothing but its earlier part."""

from agentdebt.core.runtime import user_messages
from agentdebt.core.runtime.jobs import job
from agentdebt.core.runtime.progress import counted
from agentdebt.review.config import HeldOut, Labelling, Qdrant
from agentdebt.review.evaluation.cases import INDEXED, TESTED, case_of, part_rows, split
from agentdebt.review.evaluation.leakage import audit
from agentdebt.review.index import CommentIndex
from agentdebt.review.labeller import self_train
from agentdebt.review.routing import fit_router
from agentdebt.review.tables import CASES, COMMENTS, CORPUS, LEAKS, PARTS
from agentdebt.review.vectors import read_embedded

given, settings, output = snakemake.input, snakemake.params.settings, snakemake.output
with job(snakemake):
    corpus, seed = read_embedded(CORPUS, given.corpus, given.vectors), settings["seed"]
    parts = split(corpus, HeldOut(**settings["test"]), seed)
    earlier, _ = self_train(parts[INDEXED], Labelling(**settings["labeller"]), seed)
    router = fit_router(earlier, settings["router"], seed)
    if not router and settings["router"] != "vote":
        user_messages.warn(
            "too few comments before the test's have a category, so its routing is by vote"
        )
    index = CommentIndex(earlier, settings["qdrant"] and Qdrant(**settings["qdrant"]))
    # A test comment's own label only groups the results, and so may come from the whole corpus.
    labelled = {row["id"]: row for row in COMMENTS.rows(given.comments)}
    k = snakemake.params.k
    tested = counted(parts[TESTED], "test comments' neighbours found")
    cases = [case_of(own, index, router, k) | labelled[own.id] for own in tested]
    LEAKS.write(audit(cases), output.leakage)
    CASES.write(cases, output.cases)
    PARTS.write(part_rows(parts), output.split)
