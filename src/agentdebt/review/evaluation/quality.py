"""Measuring how close each model's comments are to those of the real reviewers."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from rouge_score.rouge_scorer import RougeScorer
from sacrebleu.metrics import BLEU

from agentdebt.core.runtime.progress import counted
from agentdebt.core.stats.arms import Units
from agentdebt.core.stats.clustered import clustered_mean
from agentdebt.core.tables.table import Row
from agentdebt.review.comment import plain
from agentdebt.review.tables import ALL, MODEL_LABELLED, TAXONOMY

_LONGEST = 10_000  # characters; ROUGE's table grows with the product of two lengths
_ROUGE = RougeScorer(["rougeL"])


def scores(
    cases: Mapping[str, Row], answers: Sequence[Row], judged: Sequence[Row]
) -> Iterator[Row]:
    """Yield each answer's row, with its ROUGE-L and the judge's score."""
    verdicts = {
        row["id"]: {"judge": row["score"], "judge_missing": row["missing"]} for row in judged
    }
    for answer in counted(answers, "answers scored"):
        row = answer | verdicts.get(answer["id"], {})
        if answer["text"] is not None:
            texts = _plain(cases[answer["id"]]["text"]), _plain(answer["text"])
            row["rouge_l"] = _ROUGE.score(*texts)["rougeL"].fmeasure
        yield row


def with_cases(scored: pd.DataFrame, cases: pd.DataFrame) -> pd.DataFrame:
    """Join the scores to their cases.

    The model's own `text` and `category` become `written` and `called`.
    """
    own = scored.rename(columns={"text": "written", "category": "called"})
    pulls = cases["repository"] + "#" + cases["pull_request"].astype(str)
    about = cases[["id", "text", "category", "routed"]].assign(pull=pulls)
    return own.merge(about.assign(model_labelled=cases["labelled_by"] == MODEL_LABELLED), on="id")


def quality(frame: pd.DataFrame, alpha: float) -> Iterator[Row]:
    """Yield a summary for each model, k and category."""
    for (model, k), run in frame.groupby(["model", "k"]):
        for category in (ALL, *TAXONOMY):
            if len(rows := run if category == ALL else run[run["category"] == category]):
                yield {"model": model, "k": k, "category": category} | _summary(rows, alpha)


def _summary(rows: pd.DataFrame, alpha: float) -> Row:
    answered, judged = rows.dropna(subset="written"), rows.dropna(subset="judge")
    not_functional = answered[answered["category"].notna() & (answered["category"] != "functional")]
    overestimated = not_functional["called"] == "functional"
    mean = clustered_mean(Units(judged["judge"].to_numpy(float), pd.factorize(judged["pull"])[0]))
    low, high = np.clip(mean.interval(alpha), 0, 10) if mean.error > 0 else (None, None)
    return {
        "n": len(rows),
        "model_labelled": rows["model_labelled"].sum(),
        "answered": len(answered),
        "bleu4": _bleu(answered) if len(answered) else None,
        **{name: answered[name].mean() for name in ("rouge_l", "cosine")},
        **{"judged": len(judged), "judge": mean.value, "judge_low": low, "judge_high": high},
        "not_functional": len(not_functional),
        "overestimated": overestimated.sum(),
        "severity_overestimation": overestimated.mean(),
    }


def _bleu(rows: pd.DataFrame) -> float:
    written, references = (list(map(_plain, rows[name])) for name in ("written", "text"))
    return float(BLEU(force=True).corpus_score(written, [references]).score / 100)


def _plain(text: str) -> str:
    return plain(text[:_LONGEST])
