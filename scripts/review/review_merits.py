"""Score the classifiers' held-out predictions."""

from agentdebt.core.runtime.jobs import job
from agentdebt.review.classifier_scores import score_rows, self_training
from agentdebt.review.tables import CLASSIFIERS, FOLDS, SELF_TRAINING

params, output = snakemake.params, snakemake.output
with job(snakemake):
    each = {
        names["split"]: FOLDS.frame(file) for file, names in FOLDS.locate(snakemake.input.folds)
    }
    rows = (
        row for split in each for row in score_rows(each[split], split, params.alpha, params.seed)
    )
    CLASSIFIERS.write(rows, output.classifiers)
    SELF_TRAINING.write(self_training(each["pull_request"]), output.self_training)
