"""From hand-made tables to the sections below the verdicts."""

from itertools import product

import pytest
from reports import comparison, in_both_scopes, patches, project, report

from agentdebt.core.report.listing import Listing, words
from agentdebt.replay.report.listings import protocol

DEBT = {"scope": "all", "analyzer": "one", "metric": "debt"}


def attempt(model, issue, **changes):
    usual = {"outcome": "finished", "sealed": True, "estimated": False, "requests": 10}
    usual |= {"input_tokens": 1000, "cached_tokens": 400, "output_tokens": 50, "seconds": 60}
    usual |= {"key": f"{model} {issue}"}
    return {"project": "p", "issue": str(issue), "model": model} | usual | changes


def slope(name="p", **values):
    fit = {"variant": "registered", "slope": 1, "coverage": 0.5, "source": "measured"}
    return {"project": name, "model": "a"} | DEBT | fit | values


def test_the_flow_adds_up_and_each_rate_has_its_own_whole(tmp_path):
    counts = {"human": {"applied": 10}, "a": {"applied": 4, "empty": 1, "broken": 3, "missing": 2}}
    attrition = [
        {"project": name, "model": model, "reason": reason, "count": count}
        for name, model in product("pq", counts)
        for reason, count in (counts[model] | {"conflict": 1, "no_link": 9}).items()
    ]
    conduct = patches("a", tasks=20, applied=8, empty=2, broken=6, missing=4)
    conduct |= {"no_production": 5, "littering": 4, "added_lines": 200, "scratch_lines": 150}
    projects = [project(name, issues=20) for name in "pq"]
    page = report(tmp_path, projects=projects, attrition=attrition, patches=[conduct])
    assert page.rows("attrition-issues") == [
        ["Closed issues", "40 (100%)"],
        ["- no_link", "18 (45%)"],
        ["- conflict", "2 (5%)"],
        ["= Tasks", "20 (50%)"],
    ]
    assert "8 + 2 + 6 + 0 + 4 = 20" in (tmp_path / "figures/attrition.svg").read_text()
    failed = ["8 (50%)", "2 (12%)", "6 (38%)", "0 (0%)"]
    assert page.rows("failures") == [["a", "16", *failed, "5 (50%)", "4 (25%)", "150 (75%)"]]


def test_an_attempt_that_two_tasks_share_is_paid_for_once(tmp_path):
    page = report(tmp_path, attempts=[attempt("a", at, cost=0.25, key="shared") for at in (1, 2)])
    assert page.rows("cost") == [
        ["a", "2", "2 finished", "10", "1,000", "400", "50", "0.25", "0.250", "1.0"]
    ]


def test_attempts_are_summed_by_model_and_an_unknown_cost_is_not_zero(tmp_path):
    attempts = [
        attempt("a", 1, cost=0.25, outcome="out_of_time", seconds=1800),
        attempt("a", 2, cost=0.5, seconds=90),
        attempt("a", 3, cost=0.5),
        attempt("b", 1, estimated=True),
        attempt("b~2", 1, cost=2),
        attempt("b~2", 2),
    ]
    page = report(tmp_path, "abc", attempts=attempts, patches=[patches("b~2")])
    first, second, repeated = page.rows("cost")
    assert first[1:3] == ["3", "2 finished, 1 out_of_time"]
    assert first[3:] == ["30", "3,000", "1,200", "150", "1.25", "0.417", "1.5"]
    assert second[4:9] == ["≈1,000 a", "400", "≈50 a", "\N{EN DASH}", "\N{EN DASH}"]
    assert repeated[7:9] == ["2.00 for the 1 priced", "2.00"]
    assert "estimated in 1 of the attempts" in page.section("cost")
    assert "No cost is known for c:" in page.section("cost")
    assert "sandbox" not in page.text


def test_one_unsealed_attempt_puts_a_warning_at_the_top(tmp_path):
    attempts = [attempt("a", 1), attempt("b", 1, sealed=False), attempt("b", 2)]
    top = report(tmp_path, "ab", attempts=attempts).text.partition("H01")[0]
    assert "outside the sandbox" in top
    assert "Unsealed attempts: 1 of 2 by b." in top


def test_the_page_tells_of_gaps_and_of_squad(tmp_path):
    failed = {"project": "p", "model": "a", "reason": "analyzer_failed", "analyzer": "two"}
    dropped = [failed | {"issue": issue, "detail": why} for issue, why in product("123", "xy")]
    dropped += [
        {"project": "p", "release": "v1", "reason": "release_not_measured", "analyzer": "one"}
    ]
    page = report(tmp_path, dropped=dropped, slopes=[slope(source="squad")])
    assert [row[1:] for row in page.rows("left-out")] == [["two", "3"], ["one", "1"]]
    assert "The releases' values of one come from SQuaD." in page.section("rq3")
    assert page.strays == []


def test_of_many_projects_only_the_largest_are_drawn_and_the_page_says_so(tmp_path):
    names = [f"project-{number:03}" for number in range(450)]
    page = report(
        tmp_path,
        projects=[project(name, released_tasks=at) for at, name in enumerate(names)],
        slopes=[slope(name, coverage=at % 2) for at, name in enumerate(names)],
        trajectories=[
            {"project": name, "model": model, "position": at, "value": at * growth} | DEBT
            for name, (model, growth), at in product(names, [("human", 1), ("a", 2)], range(3))
        ],
        tests=in_both_scopes(comparison("H03")),
    )
    drawn = "".join(file.read_text() for file in tmp_path.glob("figures/trajectories*.svg"))
    assert [name for name in names if name in drawn] == names[-8:]
    assert "the 8 with most released tasks of 450 projects" in page.section("rq3")
    assert page.rows("h03")[1][:3] == ["a", "40", "50%"], "coverage is over all of them"


def test_changed_conclusions_are_gathered_and_nothing_is_said_of_what_was_not_compared(tmp_path):
    def change(variant, analysis, verdict, kind, scope="all"):
        row = comparison(variant=variant, scope=scope, verdict=verdict)
        return row | {"analysis": analysis, "verdict_before": "higher", "change": kind}

    changes = [
        change("registered", "registered", "lower", "replaced", "production"),
        change("registered", "calibrated", "lower", "replaced", "production"),
        change("per_kloc", "calibrated", "inconclusive", "lost"),
        change("single_commit", "calibrated", "inconclusive", "lost"),
        change("passing", "registered", "not_testable", "untestable"),
    ]
    tests = in_both_scopes(comparison(), comparison(variant="changes_production"))
    tests += [comparison(variant=row["variant"], verdict=row["verdict"]) for row in changes[2:]]
    changes += [change("changes_production", "registered", "inconclusive", "lost", "production")]
    page = report(tmp_path, tests=tests, sensitivity=changes)
    replaced, production, lost, smaller = page.rows("sensitivity")
    assert (replaced, lost) == (["Replaced"], ["Lost"])
    assert production[1:] == ["both", "worse", "better", "Production code only"]
    assert smaller[1:4] == ["calibrated", "worse", "inconclusive"]
    assert smaller[4].startswith("Only issues that one commit fixed; Each change divided by")
    assert page.rows("sensitivity-untestable")[0][4] == "Only patches known to pass their tests"
    assert page.rows("sensitivity-production")[1][1:] == [
        *("registered", "worse", "inconclusive", "Only patches that change production code")
    ]
    assert page.rows("variants")[-2:] == [
        ["Against: production code only"],
        ["Only patches that change production code", *"110100", "0"],
    ]
    assert (
        "repeated in 6 other ways. A verdict on a primary metric changes in 5 of them, and nothing "
        "could be tested in 1."
    ) in page.section("sensitivity")


def test_the_audit_tells_what_is_unrated_and_why_a_correction_is_missing(tmp_path):
    counts = {"model": "(all)", "patches": 50, "divergent": 20, "sampled": 2, "f1": 0.5}
    page = report(
        tmp_path,
        audit=[
            {"issue": str(at), "status": s} for at, s in enumerate(["agreed"] * 3 + ["unrated"])
        ],
        agreement=[{"rater": "x", "against": "y", "n": 3, "agreement": 1, "missing": "one label"}],
        corrected=[
            counts
            | {"level": "class", "corrected": 0.6, "corrected_low": 0.55, "corrected_high": 0.7},
            counts | {"level": "method", "missing": "1 unrated of 2 sampled cases"},
        ],
    )
    assert "sample has 4 of 40 cases. Still unrated: 1." in page.section("audit")
    assert [row[-1] for row in page.rows("audit-corrected")[1:]] == [
        "0.60 [0.55, 0.70]",
        "\N{EN DASH} a",
    ]
    assert "a 1 unrated of 2 sampled cases." in page.section("audit")
    assert page.strays == []


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ({}, "not frozen"),
        ({"frozen_at": "2025-01-01", "deviates": False}, "frozen, with 0 deviations"),
    ],
)
def test_an_unfrozen_protocol_does_not_pass_for_one_that_was_kept(tmp_path, state, said):
    page = report(tmp_path, protocol=[{"part": "settings", "item": "alpha", "value": "1"} | state])
    assert f"Protocol: {said}." in page.text


def test_a_long_deviation_is_shown_where_it_differs(tmp_path):
    before, after = ("word " * 100 + end for end in ("be brief", "be thorough"))
    row = {"part": "prompt", "item": "text", "frozen": before, "value": after}
    page = report(tmp_path, protocol=[row | {"deviates": True, "frozen_at": "2025-01-01"}])
    start = "…" + before[473:503]
    assert page.rows("deviations") == [["Prompt"], ["text", f"{start}brief", f"{start}thorough"]]
    assert "frozen, with 1 deviation." in page.text


def test_a_table_that_no_template_places_is_shown_near_the_end(tmp_path, monkeypatch):
    assert "Further tables" not in report(tmp_path / "usual").text
    extra = Listing("extra", "An extra table", "", [words("Name", "name")], [{"name": "one"}])
    monkeypatch.setattr(protocol, "listings", lambda results: [extra])
    page = report(tmp_path / "extended")
    assert "An extra table" in page.section("further")
    assert page.rows("extra") == [["one"]]


def test_a_chains_attempts_have_a_row_of_their_own_in_the_cost(tmp_path):
    def attempts(*costs):
        usual = {"project": "p", "model": "a", "outcome": "finished"}
        return [usual | {"issue": str(cost), "key": str(cost), "cost": cost} for cost in costs]

    page = report(tmp_path, attempts=attempts(1, 2, 3), chained_attempts=attempts(4, 5))
    found = [(row[0], row[1], float(row[7])) for row in page.rows("cost")]
    assert found == [("a", "3", 6), ("a (chained)", "2", 9)]
