"""Features, self-training and cross-validation, on a synthetic corpus and the real encoder."""

import os
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import accuracy_score, f1_score
from studies import run

from agentdebt.review.classifier_scores import score_rows, self_training
from agentdebt.review.config import Labelling
from agentdebt.review.features import Features
from agentdebt.review.labeller import self_train
from agentdebt.review.tables import FOLDS, ROUTED
from agentdebt.review.validation import cross_validate

PUBLISHED = Labelling(method="linear_svc")


def hidden(comment):
    return replace(comment, category=None, subcategory=None, labelled_by=None)


def test_features_equal_a_vectorizer_fitted_on_the_training_comments(corpus):
    training, test = corpus[:20], corpus[20:40]
    ours = Features(["published_code"], training).of(test)["published_code"]
    theirs = TfidfVectorizer(analyzer="char", ngram_range=(3, 5)).fit([c.hunk for c in training])
    theirs = theirs.transform([own.hunk for own in test])
    assert ours.shape == theirs.shape
    assert np.allclose((ours @ ours.T).toarray(), (theirs @ theirs.T).toarray())


@pytest.mark.parametrize("method", ["linear_svc", "tuned_svc"])
def test_self_training_marks_its_labels_and_keeps_only_sure_ones(corpus, method):
    vague = replace(hidden(corpus[0]), id="vague", text="zzz", hunk="zzz", path="")
    vague = replace(vague, text_vector=np.mean([own.text_vector for own in corpus], axis=0))
    comments = [*corpus[:90], *map(hidden, corpus[90:]), vague]
    labelled, _ = self_train(comments, Labelling(method=method), seed=1)
    assert labelled[:90] == corpus[:90]
    assert labelled[-1] == vague
    kept = [
        (new, old) for new, old in zip(labelled[90:-1], corpus[90:], strict=True) if new.category
    ]
    assert len(kept) > 20
    # Of the other two categories it has seen one subcategory, and so has nothing to choose from.
    for new, old in kept:
        finer = old.subcategory if old.category in ("functional", "documentation") else None
        assert (new.category, new.subcategory) == (old.category, finer)
    assert all(new.labelled_by == "model-labelled" and new.confidence > 0.7 for new, _ in kept)
    assert self_train(comments, Labelling(method=method, threshold=0.999), 1)[0] == comments


def test_a_models_labels_are_neither_a_seed_nor_a_truth(corpus):
    comments = [replace(own, labelled_by="model-labelled") for own in corpus]
    assert self_train(comments, PUBLISHED, 1) == (comments, None)
    assert not list(cross_validate(comments, "pull_request", PUBLISHED, 1))


def test_folds_part_no_pull_request_and_the_router_never_sees_a_comment(corpus, tmp_path):
    # Both comments of a pull request share a hunk and a label, which only their words give away.
    chance, twins = random.Random(1), []
    for number, own in enumerate(corpus[:60]):
        other = chance.choice(corpus)
        blind = replace(own, hunk=other.hunk, hunk_vector=other.hunk_vector, path=other.path)
        twins += [replace(blind, id=f"{number}{n}", pull_request=number) for n in "ab"]
    FOLDS.write(cross_validate(twins, "pull_request", PUBLISHED, 1), tmp_path / "folds.parquet")
    rows = FOLDS.frame(tmp_path / "folds.parquet")
    assert set(rows.groupby(["repeat", "group"])["fold"].nunique()) == {1}
    assert set(rows.groupby(["input", "method", "repeat"]).size()) == {120}
    found = {(r["input"], r["method"]): r.get("macro_f1") for r in score_rows(rows, "x", 0.05, 1)}
    assert found["comment", "tuned_svc"] > 0.95
    assert max(found["diff", "tuned_svc"], found["diff", "vote"]) < 0.4
    whole = [r for r in self_training(rows) if r["category"] == "(all)"]
    assert [(r["method"], r["n"]) for r in whole] == [("linear_svc", 120), ("tuned_svc", 120)]
    assert 0 < whole[1]["correct"] == whole[1]["kept"]


def test_scores_equal_scikit_learns():
    chance = random.Random(2)
    truth = chance.choices(ROUTED, [5, 3, 2, 1], k=200)
    repeats = [
        [own if chance.random() < 0.4 else chance.choice(ROUTED[:3]) for own in truth] for _ in "12"
    ]
    rows = pd.DataFrame(
        {"id": at, "group": at // 2, "repeat": repeat, "category": truth[at], "predicted": own}
        for repeat, predicted in enumerate(repeats)
        for at, own in enumerate(predicted)
    ).assign(categories=4, input="diff", method="vote")
    found = list(score_rows(rows, "pull_request", 0.05, 1))
    (vote,) = (row for row in found if "missing" not in row)
    assert vote["accuracy"] == pytest.approx(np.mean([accuracy_score(truth, p) for p in repeats]))
    for average in ("macro", "weighted"):
        expected = np.mean([f1_score(truth, own, average=average) for own in repeats])
        assert vote[f"{average}_f1"] == pytest.approx(expected)
    assert vote["macro_f1"] - 0.1 < vote["macro_f1_low"] < vote["macro_f1"] < vote["macro_f1_high"]
    assert (vote["n"], vote["published_accuracy"], len(found)) == (200, 0.664, 10)


@pytest.mark.skipif("AGENTDEBT_DATA" not in os.environ, reason="AGENTDEBT_DATA names no data")
def test_the_authors_data(tmp_path):
    data = Path(os.environ["AGENTDEBT_DATA"], "review")
    (tmp_path / "study.yaml").write_text(f"review: {{corpus: {{file: {data}}}}}")
    run(tmp_path, "study.yaml", "results/review/classifiers.csv")
    rows = pd.read_csv(tmp_path / "results/review/classifiers.csv")
    f1 = rows.query("split == 'pull_request' and categories == 4").set_index(["input", "method"])
    assert f1.loc[("comment", "tuned_svc"), "macro_f1"] >= 0.62
    assert f1.loc[("diff", "tuned_svc"), "macro_f1"] >= 0.36
    assert f1.loc[("diff", "vote"), "macro_f1"] == pytest.approx(0.28, abs=0.02)
