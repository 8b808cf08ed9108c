"""The analysis of pairs, and their calibration, on small synthetic tables."""

import numpy as np
import pandas as pd
import pytest

from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.standardised import standardised_gap
from agentdebt.field.pairs.analysis import PairAnalysis
from agentdebt.field.pairs.calibration import Calibration
from agentdebt.field.pairs.tables import PAIRS

M, B, N = "matched", "build_only", "not_applicable"


def analysis_of(*sides, repositories=1, pair="module"):
    """A side lists each one's state, linked issue, tests and band. Partners share a place."""
    names = "rule_state", "linked_issue", "ships_test", "band"
    rows = [
        dict(zip(names, own, strict=True))
        | {"cohort": cohort, "match_id": at + 1, "repository": str(at % repositories), "pair": pair}
        for cohort, side in zip(("Devin", "human"), sides, strict=True)
        for at, own in enumerate(side)
    ]
    return PairAnalysis(pd.DataFrame(rows), "rule", "human", 0.05, seed=1)


def some(matched, build_only, issue=False, tests=False, band="S"):
    return [(state, issue, tests, band) for state in [M] * matched + [B] * build_only]


def by(name, rows):
    return {row[name]: row for row in rows if row["pair"] == "module"}


def test_the_papers_discordant_counts_give_its_p_value():
    agents = some(168, 114) + some(300, 200) + some(40, 0)
    partners = some(0, 168) + some(114, 0) + some(300, 200) + [(N, False, False, "S")] * 40
    sign = by("test", analysis_of(agents, partners).tests())["sign"]
    assert (sign["higher"], sign["lower"], round(sign["p"], 4)) == (168, 114, 0.0016)


def test_standardisation_worked_by_hand():
    """The matched ones, by stratum:

                        agents    partners   pooled share
    an issue, tests     6 of 8    1 of 2     10 of 20
    an issue, no tests  0 of 2    1 of 2      4 of 20
    neither             1 of 2    1 of 4      6 of 20
    a large one, alone            4 of 4     dropped
    """
    agents = some(6, 2, True, True) + some(0, 2, True) + some(1, 1)
    partners = some(1, 1, True, True) + some(1, 1, True) + some(1, 3) + some(4, 0, band="L")
    gaps = by("estimate", analysis_of(agents, partners).gaps())
    assert gaps["crude"]["gap"] == pytest.approx(7 / 12 - 7 / 12)
    assert gaps["standardised"]["rate"] == pytest.approx(0.5 * 6 / 8 + 0.2 * 0 + 0.3 / 2)
    assert gaps["standardised"]["rate_against"] == pytest.approx(0.5 / 2 + 0.2 / 2 + 0.3 / 4)
    assert gaps["without_tests"]["gap"] == pytest.approx(
        0.7 * (6 / 10 - 2 / 4) + 0.3 * (1 / 2 - 1 / 4)
    )
    assert [gaps["standardised"][name] for name in ("n", "n_against", "dropped")] == [12, 8, 4]
    assert (gaps["crude"]["small"], gaps["crude"]["gap_low"], gaps["other_band"]["n"]) == (
        True,
        None,
        4,
    )


def test_standardisation_removes_a_planted_confounder():
    """Agents link issues more often, and only the link bears on the state."""
    random = np.random.default_rng(1)

    def side(linking):
        linked = random.random(1500) < linking
        states = np.where(random.random(1500) < np.where(linked, 0.7, 0.2), M, B)
        return [(state, issue, False, "S") for state, issue in zip(states, linked, strict=True)]

    analysis = analysis_of(side(0.6), side(0.2), repositories=50)
    gaps = by("estimate", analysis.gaps())
    assert 0.1 < gaps["crude"]["gap_low"] < 0.4 * 0.5 < gaps["crude"]["gap_high"]
    for estimate in ("standardised", "without_tests"):
        assert -0.1 < gaps[estimate]["gap_low"] < 0 < gaps[estimate]["gap_high"] < 0.1
    assert by("test", analysis.tests())["logistic"]["effect_high"] < 1


def test_the_bootstrap_holds_where_repositories_differ_in_their_gap():
    random, covered = np.random.default_rng(1), 0
    clusters, in_first = np.repeat(np.arange(8), 60), np.tile([True, False], 240)
    for _ in range(150):
        chance = 0.5 + in_first * random.uniform(-0.4, 0.4, 8)[clusters]
        groups = Groups(1.0 * (random.random(480) < chance), in_first, np.zeros(480, int))
        gap = standardised_gap(groups, clusters, 0.05, seed=1)
        covered += gap.gap_low < 0 < gap.gap_high
    assert 136 <= covered < 150  # The first is the 1st percentile at a true 95%.


def test_rates_leave_out_where_the_pair_does_not_apply_and_unverified_is_not_matched():
    agents = [(state, False, False, "S") for state in (M, B, B, "unverified", N, None)]
    rows = pd.DataFrame(analysis_of(agents, some(6, 0)).distributions())
    rows = rows.set_index(["sample", "cohort", "band"])
    own = rows.loc["all", "Devin", "(all)"]
    assert list(own[["n", "without_state", "matched_rate", "build_only_rate", "small"]]) == [
        5,
        1,
        0.25,
        0.5,
        True,
    ]
    assert rows.loc[("partners", "human", "S"), "n"] == 5


def test_a_clear_rank_holds_and_a_close_one_does_not():
    random, chances = np.random.default_rng(1), dict(zip(PAIRS, (0.9, 0.5, 0.5, 0.1), strict=True))
    rows = [
        {
            "pair": pair,
            "rule_state": B if random.random() < chance else M,
            "repository": str(at % 20),
        }
        | {"cohort": "Devin", "match_id": None}
        for pair, chance in chances.items()
        for at in range(400)
    ]
    ranks = {
        row["pair"]: row
        for row in PairAnalysis(pd.DataFrame(rows), "rule", "human", 0.05, 1).ranks()
    }
    assert [(ranks[p]["rank"], ranks[p]["rank_held"]) for p in ("requirement", "module")] == [
        (1, 1),
        (4, 1),
    ]
    assert 0.4 < ranks["module"]["order_held"] <= ranks["system"]["rank_held"] < 0.99


def calibrated(judged=lambda n, truth: truth, second=lambda n, truth: truth, count=30):
    """Even numbers are the agents'. The first rater is always right."""
    decided, labels = [], []
    for number in range(count):
        for pair in PAIRS:
            truth = (M, B, N)[number % 3]
            key = {"repository": "shop", "number": number, "commit": None, "pair": pair}
            cohort = "human" if number % 2 else "Devin"
            decided.append(
                key | {"cohort": cohort, "state": judged(number, truth), "rule_state": N}
            )
            own = {"rater-1": truth, "rater-2": second(number, truth), "adjudication": None}
            labels += (key | {"case": f"{number}{pair}", "rater": r, "label": own[r]} for r in own)
    calibration = Calibration(decided, labels, ["rule", "judge"], 0.05)
    failed = {
        c["criterion"]
        for c in calibration.criteria()
        if c["variant"] == "judge" and not c["passed"]
    }
    rows = {(r["rater"], r["against"], r["pair"]): r for r in calibration.rows()}
    return failed, rows


def test_a_judge_that_agrees_passes_and_a_constant_one_has_no_kappa():
    failed, rows = calibrated()
    assert failed == set()
    assert rows["judge", "consensus", "(all)"]["n"] == 120
    assert rows["rule", "consensus", "system"]["kappa"] == pytest.approx(0)


def test_a_judge_that_favours_the_agents_drifts():
    failed, rows = calibrated(judged=lambda n, truth: M if n in (4, 10, 16) else truth)
    own = rows["judge", "consensus", "system"]
    assert [own[name] for name in ("agreement", "awarded", "withheld")] == [0.9, 3, 0]
    assert (own["kappa"], own["drift"]) == pytest.approx(((0.9 - 1 / 3) / (2 / 3), 3 / 10))
    assert failed == {"leniency", "drift"}


def test_excusing_the_agents_open_pairs_is_drift_too():
    failed, rows = calibrated(judged=lambda n, truth: N if n in (4, 10, 16) else truth)
    assert rows["judge", "consensus", "system"]["drift"] == pytest.approx(5 / 7 - 5 / 10)
    assert failed == {"drift"}


def test_each_other_criterion_can_fail():
    assert calibrated(count=24)[0] == {"pull_requests"}
    assert calibrated(second=lambda n, truth: None if n == 0 else truth)[0] == {"settled"}
    assert "raters_kappa" in calibrated(second=lambda n, truth: B if n < 20 else truth)[0]
    assert calibrated(judged=lambda n, truth: "unverified" if n % 3 == 1 else truth)[0] == {
        "agreement",
        "kappa",
    }
    assert len(calibrated(count=0)[0]) == 7
