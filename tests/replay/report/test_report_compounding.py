"""From hand-made rows of the tables of compounding to the report's answer on RQ3."""

import pytest
from reports import METRICS, project, report

from agentdebt.replay.tables.chains import ACCOUNT


def rows_of(contrast, answer="more", sizes=(2.0, 30.0, 10.0), **values):
    """The rows of the three summaries. A single word is a trajectory against the human."""
    contrast = contrast if " " in contrast else f"{contrast} - human"
    row = {"model": "a", "contrast": contrast, "variant": "file_wins", "primary": True}
    row |= {"analyzer": "one", "metric": "debt", "projects": 8, "test_verdict": "higher"} | values
    return [
        row
        | {"summary": name, "difference": size, "low": size - 1, "high": size + 1}
        | {"verdict": answer if name == "slope" else None}
        for name, size in zip(("slope", "peak", "last"), sizes, strict=True)
    ]


def end(trajectory, name="p", position=2, **values):
    row = {"project": name, "model": "a", "trajectory": trajectory, "variant": "file_wins"}
    row |= dict.fromkeys(ACCOUNT, 0) | {"position": position, "tasks": 10, "placed": 6}
    return row | {"merges": 9, "conflicts": 3, "lines": 50, "lines_left": 10} | values


@pytest.fixture
def page(tmp_path):
    def of(*parts, models="a", **tables):
        rows = [row for own in parts for row in own]
        made = report(tmp_path, models=models, compounding_tests=rows, **tables)
        assert made.strays == []
        return made

    return of


SUM, CARRIED = rows_of("added_up", sizes=(9, 90, 90)), rows_of("carried")
CHAINED = rows_of("chained", sizes=(5, 60, 40))
SIZES = "+2 per release (+1 to +3), and the mean project peaks at +30 and ends at +10"


@pytest.mark.parametrize(
    ("parts", "histories", "opening", "best"),
    [
        ([SUM], [], "Added up, as if nothing were overwritten", "added up"),
        ([SUM, rows_of("carried", projects=0)], [], "Added up", "added up"),
        ([SUM, CARRIED], [], "Carried through the history", "carried"),
        ([SUM, CARRIED, CHAINED], [end("chained")], "Chained on the model's own code", "chained"),
        ([SUM, CARRIED, CHAINED], [end("chained", missing="not yet")], "Carried", "carried"),
        (
            [CARRIED, rows_of("chained", "undecided", undecided="unfinished")],
            [],
            "Carried",
            "carried",
        ),
    ],
)
def test_the_answer_rests_on_the_best_trajectory_and_names_it(
    page, parts, histories, opening, best
):
    shown = page(*parts, histories=histories)
    slope = {"added up": 9, "carried": 2, "chained": 5}[best]
    assert shown.answer("growth").startswith(opening)
    assert f"more debt piles up with a: +{slope} per release" in shown.answer("growth")
    macros = (shown.folder / "paper/numbers.tex").read_text()
    assert f"{{growth/a/one/debt/trajectory}}{{{best}}}" in macros
    assert f"{{growth/a/one/debt/slope}}{{+{slope}.00}}" in macros
    assert ("have not reached" in shown.text) == any("missing" in row for row in histories)


def test_models_with_different_trajectories_get_a_sentence_each(page):
    compounds = rows_of("chained - carried", sizes=(3, 30, 30))
    shown = page(CHAINED, CARRIED, compounds, rows_of("carried", model="b"), models="ab")
    assert shown.answer("growth") == (
        "Chained on the model's own code, in technical debt (minutes), more debt piles up with a: "
        "+5 per release (+4 to +6), and the mean project peaks at +60 and ends at +40; it "
        "compounds for a, by +3 per release (+2 to +4). Carried through the history, more debt "
        f"piles up with b: {SIZES}."
    )


@pytest.mark.parametrize(
    ("other", "ending"),
    [
        ("more", "it compounds for a in code health, by +2 per release (+1 to +3)."),
        ("undecided", "whether it compounds is undecided."),
        ("same", "it does not compound."),
    ],
)
def test_compounding_is_denied_only_if_no_measure_may_show_it(page, other, ending):
    contrast = "chained - carried"
    shown = page(CHAINED, rows_of(contrast, "same"), rows_of(contrast, other, metric="health"))
    assert shown.answer("growth").endswith(ending)
    assert shown.rows("compounding-chained")[2][1].startswith(other.capitalize())


@pytest.mark.parametrize(
    ("why", "ending", "cell"),
    [
        ("may_be_merging", "what merging loses of independent patches.", "only come from merging"),
        ("own_code_not_met", "met its own code in too few projects.", "in too few projects"),
    ],
)
def test_the_report_says_why_compounding_is_undecided(page, why, ending, cell):
    contrast = "chained - carried"
    paired = rows_of(contrast, None, (0, 0, 0), variant="paired", test_verdict="identical")
    shown = page(CHAINED, rows_of(contrast, "undecided", undecided=why), paired)
    assert "whether it compounds is undecided: " in shown.answer("growth")
    assert shown.answer("growth").endswith(ending)
    _, usual, without_merging = shown.rows("compounding-causes")
    assert usual[1].endswith(cell)
    assert without_merging[0].startswith("The same without merging")
    assert without_merging[1] == "Identical in 8 projects"


def test_the_variant_that_strands_nothing_is_shown(page):
    shown = page(CARRIED, rows_of("carried", None, variant="fix_wins"))
    assert shown.rows("compounding-variants")[1][:2] == [
        "Carried: a conflict takes all files of a patch",
        "Higher in 8 projects",
    ]


def test_a_metric_that_has_a_history_leads_before_one_that_is_only_added_up(page):
    shown = page(SUM, rows_of("carried", "same", (0, 0, 0), metric="health"))
    assert shown.answer("growth") == (
        "Carried through the history, in code health, no release differs with a. Added up, as if "
        "nothing were overwritten, in technical debt (minutes), more debt piles up with a."
    )


def test_a_fall_in_few_projects_does_not_read_as_cleaner(page):
    few = {"projects": 4, "test_verdict": "not_testable", "undecided": "too_few"}
    shown = page(rows_of("carried", "undecided", (-2, -30, -10), **few))
    assert shown.answer("growth").endswith(
        "it is undecided for a, with too few projects (4): the mean project peaks at -30 and ends "
        "at -10, though it may only have done less."
    )


def test_the_account_beside_a_trajectory_is_that_of_the_last_releases(page):
    histories = [end("carried", position=1, placed=1), end("carried")]
    histories += [end("carried", "q", placed=9), end("carried", variant="hunk_wins", placed=0)]
    outcomes = [
        histories[1] | {"issue": str(at), "outcome": outcome}
        for at, outcome in enumerate(["placed", "empty", "conflict", "conflict"])
    ]
    point = {"project": "p", "model": "a", "analyzer": "one", "metric": "debt"}
    account = {"coverage": 0.6, "conflicts": 3, "survival": 0.2}
    points = [
        point | {"trajectory": "carried", "position": at, "difference": at} | account
        for at in range(3)
    ]
    shown = page(CARRIED, histories=histories, history_tasks=outcomes, compounding=points)
    assert shown.rows("compounding")[1] == [
        *("Carried", "More in 8 projects", "+2 [+1, +3]", "+30 [+29, +31]", "+10 [+9, +11]"),
        *("75% of 20", "6 of 18 commits", "20% of 100"),
    ]
    assert shown.rows("histories")[1][1:3] == ["15 (75%)", "2 conflict, 1 empty"]
    assert "60%; 3; 20% left" in (shown.folder / "figures/compounding.svg").read_text()


def test_paired_attempts_and_rewritten_lines_are_shown(page):
    pair = {"model": "a", "measure": "passes", "steps": 50, "reused": 10, "n": 40, "part": "all"}
    pair |= {"chained": 0.25, "independent": 0.5, "difference": -0.25, "low": -0.4, "high": -0.1}
    pair |= {"verdict": "less", "inference": "projects"}
    lines = {"project": "(all)", "model": "a", "trajectory": "carried", "tasks": 7, "lines": 70}
    shown = page(
        chained_pairs=[pair, pair | {"part": "meets_own_code", "n": 0}],
        rewrites=[
            lines | {"side": "human", "rewritten_30": 0.1},
            lines | {"side": "model", "rewritten_30": 0.3, "median_days": 90},
            lines | {"side": "model", "project": "p"},
        ],
    )
    assert shown.rows("pairs") == [
        ["a 50 steps, 10 of them with the independent attempt"],
        [
            "Passes the tests",
            "50%",
            "25%",
            "Less: -25 points -40 to -10, in 40 pairs",
            "\N{EN DASH}",
        ],
    ]
    assert [row[:4] for row in shown.rows("rewrites")[1:]] == [
        ["Carried: the model's", "7", "70", "30%"],
        ["Carried: the human's, in the same fixes", "7", "70", "10%"],
    ]


def test_without_a_slope_one_fix_is_multiplied_by_the_tasks_of_its_language(tmp_path):
    answer = {"model": "a", "analyzer": "one", "metric": METRICS[0][0], "basis": "passing"}
    answer |= {"verdict": "more", "difference": 4, "low": 3, "high": 5, "typical": 2, "tied": 0}
    answer |= {"n": 8, "projects": 1, "inference": "issues", "quotes_fix": 0, "tasks": 100}
    projects = [project(), project("q", language="python", tasks=90)]
    assert report(tmp_path, answers=[answer], projects=projects).answer("growth") == (
        "If a fixed all 10 Java issues in that way, its difference would add up to +40 "
        "(+30 to +50)."
    )


def test_the_first_screen_says_if_no_task_is_in_a_release(tmp_path):
    said = report(tmp_path, projects=[project(released_tasks=0)]).answer("growth")
    assert said.startswith("No task is in a release, so no history was followed. ")
