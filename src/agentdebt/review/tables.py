"""The tables of the Review study, and its taxonomy of comments.

A replication recomputes no table that rests on embeddings, whose last digits vary by processor.
"""

import pyarrow as pa

from agentdebt.core.tables.columns import interval
from agentdebt.core.tables.table import Table, flag, integer, moment, number, records, text

TAXONOMY = {
    "functional": (
        *("functional", "interface", "logical", "resource", "support issues", "timing"),
        "validation",
    ),
    "refactoring": (
        *("alternate output", "code organization", "solution approach", "variable naming"),
        "visual representation",
    ),
    "documentation": ("documentation",),
    "discussion": ("design discussion", "praise", "question"),
    "false positive": ("false positive",),
}
ROUTED = "functional", "refactoring", "documentation", "discussion"
GIVEN, MODEL_LABELLED = "given", "model-labelled"
SPLITS = "pull_request", "repository"
ALL = "(all)"
KEPT = "kept"
METRICS = "judge", "rouge_l", "cosine"
POLICIES = "routed", "routed_by_label", "best_single", "random", "no_retrieval"

_EACH_RUN = {"model": "review.models", "k": "review.ks"}
_ID = {"id": text("The comment, as `owner/name#PULL-REQUEST/ID`.")}
_PLACE = {
    "repository": text("`owner/name`, in lower case."),
    "pull_request": integer("The pull request's number."),
    "created": moment("When the comment was made."),
    "path": text("The file that the comment is on."),
    "hunk": text("The diff's hunk, up to the line that the comment is on."),
    "text": text("What the reviewer wrote."),
}
_LABEL = {
    "category": text(", ".join(f"`{name}`" for name in TAXONOMY) + "; or missing."),
    "subcategory": text("One of that category's subcategories; or missing."),
    "labelled_by": text(f"`{GIVEN}` by its file, or `{MODEL_LABELLED}`."),
}
_SYNTHETIC = {"synthetic": flag("Whether a generator wrote it.")}
_RUN = {
    "model": text("Its name under `review.models`."),
    "k": integer("How many past reviews were retrieved for the prompt."),
}
_CLASSIFIER = {
    "categories": integer("4, or 5 with `false positive`."),
    "input": text("`comment`: labelling one that exists, with its hunk. `diff`: routing, without."),
    "method": text("`majority`, `vote`, `logistic_regression`, `linear_svc` or `tuned_svc`."),
}
_SPLIT = {"split": text("What no two folds share: `pull_request` or `repository`.")}
_GUESSED = {"model_labelled": integer("Those whose category is the labeller's guess.")}
_FAILURE = text("Why there is none: `malformed`, `cut_off`, `timed_out`, `not_asked` and so on.")
_ANSWER = {
    "text": text("The comment that the model wrote."),
    "category": text("The category that the model gave its own comment."),
    "missing": _FAILURE,
    "cosine": number("The cosine between its embedding and that of the reviewer's comment."),
}

CORPUS = Table(
    "review/corpus.parquet",
    "comment, as it came",
    _ID,
    _PLACE | _LABEL | _SYNTHETIC,
    recomputed=False,
)
ATTRITION = Table(
    "review/attrition.csv",
    "source and fate of its comments",
    {
        "source": text("A file's name, or a repository's."),
        "reason": text(f"`{KEPT}`, or why they were dropped."),
    },
    {"count": integer("Comments.")},
    recomputed=False,
)
COMMENTS = Table(
    "review/comments.parquet",
    "comment, after self-training",
    _ID,
    {**CORPUS.values} | {"confidence": number("The labeller's probability, if it gave the label.")},
    recomputed=False,
)
FOLDS = Table(
    "review/folds/{split}.parquet",
    "comment with a given label, classifier and repeat",
    _CLASSIFIER | {"repeat": integer("The cross-validation's repeat, from 1.")} | _ID,
    {
        "group": text("Its pull request or its repository."),
        "fold": integer("The fold in which it was held out, from 1."),
        "category": text("Its given category."),
        "predicted": text("The category that the classifier predicted."),
        "settings": text("The settings that the inner folds chose."),
        "self_trained": text(
            "By pull request, in a labeller's first repeat: the label that it kept, if any."
        ),
    },
    for_each={"split": SPLITS},
    recomputed=False,
)
CLASSIFIERS = Table(
    "review/classifiers.csv",
    "cross-validated classifier",
    _SPLIT | _CLASSIFIER,
    {
        "n": integer("Comments."),
        "accuracy": number("The accuracy of the held-out predictions, averaged over the repeats."),
        "macro_f1": number("Their macro-F1, averaged over the repeats."),
        **interval("macro_f1", ", by a bootstrap of the split's groups"),
        "weighted_f1": number("Their F1, with each category weighted by its comments."),
        "published_in": text("The paper's table, whose data and split are other than ours."),
        "published_accuracy": number("The accuracy that is printed there."),
        "published_macro_f1": number("The macro-F1 that is printed there."),
        "missing": text("Why it was not measured."),
    },
)
SELF_TRAINING = Table(
    "review/self_training.csv",
    "labeller, on held-out comments whose labels were hidden",
    {"method": _CLASSIFIER["method"], "category": text(f"The given one, or `{ALL}`.")},
    {
        "n": integer("Comments."),
        "kept": integer("Those that got a label above the threshold."),
        "correct": integer("Those that got the given one."),
    },
)
CASES = Table(
    "review/cases.parquet",
    "test comment",
    _ID,
    _PLACE
    | _LABEL
    | {
        "routed": text("The category that the router gave its hunk; or missing."),
        "routed_subcategory": text("The commonest of that category among its neighbours."),
        "neighbours": records(
            "The past reviews, nearest first.",
            **{name: column.type for name, column in (_ID | _PLACE | _LABEL).items()},
            similarity=pa.float64(),
        ),
    },
    written="review.models",
    recomputed=False,
)
PARTS = Table(
    "review/split.csv",
    "part of the corpus in the evaluation",
    {"part": text("`indexed`, `tested`, or why they are neither.")},
    {
        "comments": integer("The number of its comments."),
        "first": moment("When the earliest was made."),
        "last": moment("When the latest was made."),
    },
    written="review.models",
    recomputed=False,
)
LEAKS = Table(
    "review/leakage.csv",
    "check of the retrieved reviews against their test comments",
    {"check": text("What the two might share.")},
    {
        "pairs": integer("Test comments times their neighbours."),
        "found": integer("Pairs that share it."),
        "allowed": flag("Whether that is no leak. Any other finding stops the run."),
    },
    written="review.models",
    recomputed=False,
)
ANSWERS = Table(
    "review/answers/{model}/{k}.parquet",
    "test comment",
    _ID,
    _ANSWER | {"shortened": flag("Whether a text was cut to fit the prompt into `context`.")},
    for_each=_EACH_RUN,
    recomputed=False,
)
JUDGED = Table(
    "review/judged/{model}/{k}.parquet",
    "comment that the model wrote",
    _ID,
    {
        "score": integer("The judge's score, from 0 to 10."),
        "reason": text("The judge's reason."),
        "missing": _FAILURE,
    },
    for_each=_EACH_RUN,
    written="review.judge",
    recomputed=False,
)
SCORES = Table(
    "review/scores.parquet",
    "model, k and test comment",
    _RUN | _ID,
    _ANSWER
    | {
        "rouge_l": number("The F1 of ROUGE-L against the reviewer's comment."),
        "judge": integer("The judge's score."),
        "judge_missing": _FAILURE,
    },
    written="review.models",
)
QUALITY = Table(
    "review/quality.csv",
    "model, k and category of the reviewer's comment",
    _RUN | {"category": text(f"The category; or `{ALL}`, which also has those without.")},
    {
        "n": integer("Test comments."),
        **_GUESSED,
        "answered": integer("Those for which the model wrote one. The means are of these."),
        "bleu4": number("BLEU-4 over all of them, from 0 to 1."),
        "rouge_l": number("The mean F1 of ROUGE-L."),
        "cosine": number("The mean cosine."),
        "judged": integer("Those with a score."),
        "judge": number("Their mean score."),
        **interval("judge", ", allowing for the pull requests"),
        "not_functional": integer(
            "Answered ones whose reviewer's comment has another category than functional."
        ),
        "overestimated": integer("Those that the model called functional."),
        "severity_overestimation": number("Their share of `not_functional`."),
    },
    written="review.models",
)
ROUTING = Table(
    "review/routing.csv",
    "measure, weighting and policy",
    {
        "metric": text("`judge`, `rouge_l` or `cosine`."),
        "weighting": text("`comment`; or `category`, the mean of the categories' means."),
        "policy": text(", ".join(f"`{name}`" for name in POLICIES) + "."),
    },
    {
        "model": text("Of `best_single`: which one it is."),
        "n": integer(
            "Test comments that have a value under every policy, and a category if need be."
        ),
        **_GUESSED,
        "categories": integer("How many of the four they cover."),
        "mean": number("The policy's mean."),
        "gain": number("`routed` minus this policy, on this row's comments."),
        **interval("gain"),
        "p": number("The two-sided p-value of `gain`, unadjusted."),
        "missing": text("Why there is no mean or no interval."),
    },
    written="review.models",
)
RATINGS = Table(
    "review/ratings.parquet",
    "rated comment, question and rater",
    _RUN
    | _ID
    | {
        "question": text("`score` or `fabrication`."),
        "rater": text("`rater-1` and so on, in the study file's order; or `adjudication`."),
    },
    {
        "case": text("Its id on the sheets."),
        "value": integer("The score; or 1 for a fabrication. Missing until it is answered."),
    },
    written="review.calibration",
    recomputed=False,
)
AGREEMENT = Table(
    "review/agreement.csv",
    "two sources of scores",
    {
        "rater": text("A measure, or a rater."),
        "against": text("A rater; or `raters`, for their mean."),
    },
    {
        "n": integer("Cases that both have scored."),
        "pearson": number("Pearson's correlation; missing if one side is constant."),
        "spearman": number("Spearman's correlation; missing if one side is constant."),
        "quadratic_kappa": number("Quadratic kappa, if both sources score from 0 to 10."),
    },
    written="review.models",
)
RATED = Table(
    "review/rated.csv",
    "model and k in the raters' sample",
    {"model": text(f"Its name, or `{ALL}`."), "k": integer(f"Missing for `{ALL}`.")},
    {
        "drawn": integer("Comments in the sample."),
        "scored": integer("Those that every rater has scored."),
        "score": number("Their mean score."),
        "checked": integer("Those that every rater has checked for fabrications."),
        "hallucination_rate": number("The mean share of raters who found one."),
    },
    written="review.models",
)
