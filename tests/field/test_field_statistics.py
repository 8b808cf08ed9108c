"""The Field study's tests, baseline and matching, against published examples and brute force."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.contingency_tables import Table2x2

from agentdebt.core.stats.dominance import common_dominance, crude_dominance
from agentdebt.core.stats.groups import Groups
from agentdebt.core.stats.odds import common_odds, crude_odds
from agentdebt.field.cohorts import balance, draw_baseline, match


def groups_of(*strata):
    """Each stratum is the first group's values and the second's."""
    rows = [
        (value, not side, at)
        for at, sides in enumerate(strata)
        for side, values in enumerate(sides)
        for value in values
    ]
    values, in_first, places = map(np.array, zip(*rows, strict=True))
    return Groups(values.astype(float), in_first, places).comparable()


def counted(*tables):
    """Each has the first group's events and non-events, and then the second's."""
    return groups_of(*(([1] * a + [0] * b, [1] * c + [0] * d) for a, b, c, d in tables))


def effect(outcome):
    return outcome.effect_size, outcome.effect_low, outcome.effect_high


def test_the_common_odds_ratio_of_rs_rabbits():
    """The example of `mantelhaen.test(exact = TRUE)`."""
    rabbits = counted((0, 6, 0, 5), (3, 3, 0, 6), (6, 0, 2, 4), (5, 1, 6, 0), (2, 0, 5, 0))
    outcome = common_odds(rabbits, 0.05)
    # R solves for the reciprocals, to about four decimals.
    assert 1 / np.array(effect(outcome)) == pytest.approx(
        1 / np.array([10.36102, 1.077401, 529.837]), abs=1e-4
    )
    assert outcome.p == pytest.approx(0.03994, abs=1e-5)


def test_berkeleys_admissions_reverse_within_departments():
    departments = [(512, 313, 89, 19), (353, 207, 17, 8), (120, 205, 202, 391)]
    departments += [(138, 279, 131, 244), (53, 138, 94, 299), (22, 351, 24, 317)]
    within = common_odds(counted(*departments), 0.05)
    assert effect(within) == pytest.approx((0.90507, 0.76973, 1.06343), rel=1e-4)
    pooled = np.sum(departments, axis=0)
    crude, expected = crude_odds(counted(pooled), 0.05), Table2x2(pooled.reshape(2, 2))
    assert effect(crude) == pytest.approx((expected.oddsratio, *expected.oddsratio_confint()))
    assert (crude.test, crude.statistic) == ("chi_squared", pytest.approx(91.61, abs=0.01))


def test_few_events_take_fishers_test():
    tea = crude_odds(counted((3, 1, 1, 3)), 0.05)
    assert (tea.test, tea.p, tea.effect_size) == ("fisher", pytest.approx(34 / 70), 9)
    exact = stats.contingency.odds_ratio([[3, 1], [1, 3]]).confidence_interval()
    assert effect(tea)[1:] == pytest.approx(tuple(exact))


def test_matched_pairs_give_mcnemars_exact_test():
    pairs = [(1, 0, 0, 1)] * 168 + [(0, 1, 1, 0)] * 114 + [(1, 0, 1, 0)] * 50
    outcome = common_odds(counted(*pairs), 0.05)
    assert outcome.effect_size == pytest.approx(168 / 114)
    assert outcome.p == pytest.approx(stats.binomtest(168, 282).pvalue)


def test_a_corpus_sized_table_and_one_without_events():
    large = common_odds(counted((1300, 20000, 460, 3540)), 0.05)
    assert large.effect_size == pytest.approx(1300 * 3540 / (20000 * 460), rel=1e-3)
    assert effect(common_odds(counted((0, 9, 4, 5)), 0.05))[:2] == (0, 0)
    assert common_odds(counted((0, 9, 0, 5)), 0.05).not_testable


def test_cliffs_delta_and_its_bootstrap():
    def delta(first, second):
        return np.sign(np.subtract.outer(first, second)).mean()

    random = np.random.default_rng(1)
    first, second = random.poisson(3, 40), random.poisson(2, 60)
    outcome = crude_dominance(groups_of((first, second)), 0.05, seed=1)
    resampled = stats.bootstrap((first, second), delta, method="percentile", rng=random)
    assert outcome.effect_size == pytest.approx(delta(first, second))
    assert effect(outcome)[1:] == pytest.approx(tuple(resampled.confidence_interval), abs=0.015)
    one_stratum = common_dominance(groups_of((first, second)), 0.05)
    assert one_stratum.effect_size == pytest.approx(outcome.effect_size)
    assert one_stratum.p == pytest.approx(
        stats.mannwhitneyu(first, second, use_continuity=False).pvalue
    )


def test_stratified_tests_keep_their_level_where_the_crude_one_does_not():
    random, rejected = np.random.default_rng(1), np.zeros(3)
    for _ in range(200):
        strata = [(random.poisson(n, 2 * n), random.poisson(n, 14 - 2 * n)) for n in range(1, 7)]
        counts = groups_of(*strata)
        events = counts._replace(values=(counts.values > 3).astype(float))
        outcomes = (
            crude_odds(events, 0.05),
            common_odds(events, 0.05),
            common_dominance(counts, 0.05),
        )
        rejected += [outcome.p < 0.05 for outcome in outcomes]
    assert rejected[0] > 100
    assert max(rejected[1:]) <= 18  # the 99th percentile at a true 5%


def pulls_of(*rows):
    """Each is a repository, a cohort, a day and the changed lines."""
    pulls = pd.DataFrame(rows, columns=["repository", "cohort", "day", "changed_lines"])
    created = pd.Timestamp("2025-01-01", tz="UTC") + pd.to_timedelta(pulls["day"], "D")
    more = {"number": pulls.index, "commit": None, "by_operator": False, "created": created}
    more |= dict.fromkeys(("any_smell", "added_source_lines", "churn", "reviews"), np.nan)
    return pulls.assign(**more, signals=[[] for _ in rows])


def test_the_baseline_is_at_most_twenty_from_each_of_the_agents_repositories_and_period():
    agents = [("a", "Devin", 10, 1), ("b", "Cursor", 50, 1)]
    others = [
        ("a", "human", 9, 1),
        ("b", "human", 10, 1),
        ("c", "human", 20, 1),
        ("a", "bot", 20, 1),
    ]
    pulls = pulls_of(*agents, *others, *[("a", "human", 30, 1)] * 30)
    fate = draw_baseline(pulls, "human", 20, seed=1)
    assert fate[:3].to_dict() == {2: "outside_the_period", 3: "drawn", 4: "no_agent_in_repository"}
    assert fate[3:].value_counts().to_dict() == {"drawn": 20, "over_the_cap": 10}
    assert draw_baseline(pulls[::-1], "human", 20, seed=1).sort_index().equals(fate)
    assert not draw_baseline(pulls, "human", 20, seed=2).equals(fate)


def test_matching_prefers_the_band_then_time_and_stays_in_the_repository():
    pulls = pulls_of(
        ("a", "Devin", 100, 2000),  # 0: none in its band, so the nearest in size that is left
        ("a", "Devin", 101, 40),  # 1
        ("a", "Devin", 102, 180),  # 2
        ("a", "Devin", 400, 40),  # 3: none within 90 days
        ("a", "human", 101, 51),  # 4
        ("a", "human", 110, 5),  # 5
        ("a", "human", 120, 40),  # 6
        ("a", "human", 101, 40),  # 7: by someone who runs an agent
        ("b", "human", 100, 2000),
        ("a", "human", 9, 2000),
        ("a", "bot", 100, 2000),
    )
    pulls.loc[7, "by_operator"] = True
    pulls["match_id"] = match(pulls, "human")
    assert sorted(map(list, pulls.groupby("match_id").groups.values())) == [[0, 6], [1, 5], [2, 4]]
    pulls.loc[[0, 1, 2, 4, 5], "churn"] = 0
    table = pd.DataFrame(balance(pulls, "human")).set_index(["stage", "covariate", "sample"])
    assert list(table.loc["merge", "days", "matched"][["n", "mean_against"]]) == [2, 105.5 - 9]
    days = table.loc["matching", "days", "matched"]
    spread = np.sqrt(
        (np.var([100, 101, 102, 400], ddof=1) + np.var([101, 110, 120, 9], ddof=1)) / 2
    )
    assert days["standardised"] == pytest.approx((101 - 331 / 3) / spread)
    assert (days["n"], days["same_band"]) == (3, pytest.approx(2 / 3))
