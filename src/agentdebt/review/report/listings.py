"""The Review study's tables for readers."""

from collections.abc import Iterator

from agentdebt.core.report import numbers
from agentdebt.core.report.listing import (
    Cell,
    Column,
    Listing,
    count,
    day,
    estimate,
    numeric,
    p_value,
    share,
    under,
    words,
)
from agentdebt.core.report.rows import total, where
from agentdebt.review.report.results import INPUTS, METHODS, ReviewResults
from agentdebt.review.tables import ALL, GIVEN, MODEL_LABELLED, TAXONOMY

_POLICIES = {
    "routed": "Routed",
    "routed_by_label": "Routed by the real comment's category",
    "best_single": "Best single model",
    "random": "Random among the routed models",
    "no_retrieval": "Routed, without retrieval",
}
_METHOD = words("Method", "method", show=METHODS.__getitem__)
_SIZE = numeric(
    "n",
    lambda n, guessed: Cell(numbers.count(n), f"({guessed:,} model-labelled)" if guessed else ""),
    *("n", "model_labelled"),
)


def score(value: float | None) -> str:
    return numbers.number(value, 3)


def review_listings(results: ReviewResults) -> list[Listing]:
    parts = _corpus, _classifiers, _generation, _routing, _raters
    return [own for part in parts for own in part(results)]


def _named(heading: str, field: str) -> Column:
    return words(heading, field, show=lambda name: (name or "None").replace("_", " ").capitalize())


def _corpus(results: ReviewResults) -> Iterator[Listing]:
    sources = {"given": GIVEN, "model_labelled": MODEL_LABELLED, "unlabelled": None}
    rows = [
        {"category": category or "without a category"}
        | {name: total(where(own, labelled_by=by), "count") for name, by in sources.items()}
        for category in (*TAXONOMY, None)
        if (own := where(results.labels, category=category))
    ]
    columns = [count(name.replace("_", "-").capitalize(), name) for name in sources]
    caption = f"Self-training keeps a label whose probability is above {results.threshold:g}."
    yield Listing(
        "review-labels", "The corpus", caption, [_named("Category", "category"), *columns], rows
    )
    columns = [words("Source", "source"), _named("Fate", "reason"), count("Comments", "count")]
    caption = "Of two copies, the one with a given label is kept, or else the earlier."
    yield Listing(
        "review-attrition", "What became of the comments", caption, columns, results.attrition
    )
    columns = [_named("Part", "part"), count("Comments", "comments")]
    columns += [day("First", "first"), day("Last", "last")]
    caption = "The evaluation's index, labeller and router know only the indexed part."
    yield Listing("review-split", "The split in time", caption, columns, results.parts)
    columns = [_named("Check", "check"), count("Pairs", "pairs"), count("Found", "found")]
    columns.append(words("A leak", "allowed", show=lambda allowed: "no" if allowed else "would be"))
    caption = "Each retrieved review against its test comment. A leak stops the run."
    yield Listing("review-leakage", "The audit of leakage", caption, columns, results.leaks)


def _classifiers(results: ReviewResults) -> Iterator[Listing]:
    task = words("Task", "input", "categories", show=lambda i, n: f"{INPUTS[i]}, {n} categories")
    measured = under(
        "Measured",
        numeric("n", lambda n, why: Cell(numbers.count(n), note=why), "n", "missing"),
        numeric("Accuracy", score, "accuracy"),
        estimate("Macro-F1", "macro_f1", score),
    )
    published = under(
        "Published",
        words("In", "published_in"),
        numeric("Accuracy", score, "published_accuracy"),
        numeric("Macro-F1", score, "published_macro_f1"),
    )
    for split, more in (("pull_request", published), ("repository", [])):
        rows, name = where(results.classifiers, split=split), split.replace("_", " ")
        rows.sort(
            key=lambda row: (row["categories"], row["input"], list(METHODS).index(row["method"]))
        )
        yield Listing(
            f"review-classifiers-{name.replace(' ', '-')}",
            f"Classifiers, cross-validated by {name}",
            "Two repeats of five folds, on the given labels; inner folds choose our settings. "
            f"The {results.confidence} intervals resample the groups, with the predictions fixed."
            + " The paper's figures are from other rows and another split."
            * bool(more),
            [_METHOD, *measured, *more],
            rows,
            task,
        )
    yield Listing(
        "review-self-training",
        "Self-training on hidden labels",
        "By the given category, in folds of pull requests. Kept labels favour the easy categories.",
        [
            _named("Category", "category"),
            count("n", "n"),
            share("Kept", "kept", "n"),
            share("Correct", "correct", "kept"),
        ],
        results.self_training,
        _METHOD,
    )


def _generation(results: ReviewResults) -> Iterator[Listing]:
    judged = [count("Judged", "judged"), estimate("Judge", "judge")]
    columns = [
        _SIZE,
        count("Answered", "answered"),
        numeric("BLEU-4", score, "bleu4"),
        numeric("ROUGE-L", score, "rouge_l"),
        numeric("Cosine", score, "cosine"),
        *judged * bool(results.judge),
        share("Overestimated", "overestimated", "not_functional"),
    ]
    caption = (
        "Against the real reviewer's comment, and of the answered ones only. Overestimated: the "
        "model calls its comment functional, where the reviewer's has another category."
    )
    if results.judge:
        caption += (
            f" {results.measures['judge']}, from 0 to 10, with {results.confidence} intervals."
        )
    model, whole = words("Model", "model"), where(results.quality, category=ALL)
    yield Listing(
        "review-quality", "Models by k", caption, [count("k", "k"), *columns], whole, model
    )
    own = [row for row in where(results.quality, k=results.k) if row["category"] != ALL]
    title, first = f"Models by category, with k = {results.k}", _named("Category", "category")
    yield Listing("review-categories", title, caption, [first, *columns], own, model)


def _routing(results: ReviewResults) -> Iterator[Listing]:
    columns = [
        words("Policy", "policy", "model", show=lambda name, own: Cell(_POLICIES[name], own or "")),
        _SIZE,
        count("Categories", "categories"),
        numeric("Mean", score, "mean"),
        estimate("Routed minus this", "gain", score, why="missing"),
        p_value("p", "p"),
    ]
    for metric, name in results.measures.items():
        yield Listing(
            f"review-routing-{metric.replace('_', '-')}",
            f"Routing with k = {results.k}: {name}",
            "On the comments that have a value under every policy. The real comment's category is "
            "not known at review time, and the best single model is picked on these very comments. "
            f"Intervals are at {results.confidence}; p is not adjusted.",
            columns,
            [
                row
                for weighting in ("comment", "category")
                for policy in _POLICIES
                for row in where(results.routing, metric=metric, weighting=weighting, policy=policy)
            ],
            words("Weighting", "weighting", show="Weighted by {}".format),
        )


def _raters(results: ReviewResults) -> Iterator[Listing]:
    names = {
        "judge": "Judge",
        "rouge_l": "ROUGE-L",
        "cosine": "Cosine",
        "raters": "the raters' mean",
    }
    columns = [
        words(heading, field, show=lambda own: names.get(own) or str(own))
        for heading, field in (("Scores", "rater"), ("Against", "against"))
    ]
    columns.append(count("n", "n"))
    measures = "pearson", "spearman", "quadratic_kappa"
    columns += [numeric(n.replace("_", " ").capitalize(), numbers.number, n) for n in measures]
    caption = "The paper's judge had 0.84, 0.87 and 0.78 against its raters, on 105 comments."
    yield Listing("review-agreement", "Agreement with raters", caption, columns, results.agreement)
    columns = [words("Model", "model"), count("k", "k"), count("Drawn", "drawn")]
    columns += [count("Scored", "scored"), numeric("Score", numbers.number, "score")]
    columns += [
        count("Checked", "checked"),
        numeric("Hallucinations", numbers.percent, "hallucination_rate"),
    ]
    caption = "Means over the raters, of the comments that all of them have answered for."
    yield Listing("review-rated", "The raters' findings", caption, columns, results.rated)
