"""A synthetic study of one project, whose scripted models each differ from the human in one way.

Every fix adds two flat `if`s, and a test. By the metrics' definitions, an `if` adds 1 to cyclomatic
complexity, and 1 plus its depth to cognitive complexity.
"""

import json
import re

import pytest
from playwright.sync_api import expect
from reports import Page
from repositories import Repository
from scripted_studies import MAIN, write_study
from studies import rules_run, run, table, write_lines

ISSUES = range(1, 13)
QUOTING, DEEPEST = 13, 7
LOW, HIGH = "if (amount < 0) { amount = 0; }", "if (amount > 99) { amount = 99; }"
TEST = "class C%dTest { void t(int i) { while (i > 0) { if (i > 1) { i--; } } } }\n"


def tangled(issue):
    depth = 3 if issue == DEEPEST else 2
    return [*["if (amount != 7) {"] * depth, LOW, *["}"] * depth, HIGH]


def shirking(issue):
    """It fixes every other issue. In the rest it adds a comment, or breaks the file."""
    return [LOW, HIGH] if issue % 2 else ["// Later."] if issue % 4 else ["if ("]


# Each model's statements for an issue, and the issues that its test results call resolved.
EVERY = [*ISSUES, QUOTING]
MODELS = {
    "twin": (lambda _: [LOW, HIGH], EVERY),
    "tangled": (tangled, EVERY),
    "neat": (lambda _: ["amount = Math.min(Math.max(amount, 0), 99);"], EVERY),
    "shirker": (shirking, EVERY[::2]),
    "half": (lambda _: [LOW], []),
    "half-untested": (lambda _: [LOW], None),
}


def source(issue, statements=()):
    body = "".join(f"        {line}\n" for line in (*statements, f"return amount * {issue};"))
    return {
        f"{MAIN}/C{issue}.java": f"class C{issue} {{\n    int f(int amount) {{\n{body}    }}\n}}\n"
    }


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("controls")
    clone = Repository(folder / "clone")
    files = {path: text for issue in EVERY for path, text in source(issue).items()}
    base = clone.commit(files | {"SYNTHETIC-PROJECT.txt": "Generated."})
    clone.git("tag", "1.0")
    issues, patches = [], {name: [] for name in MODELS}
    for issue in EVERY:
        clone.date = "2019-06-30T23:00:00Z" if issue <= 8 else "2019-07-01T01:00:00Z"
        for name, (statements, _) in MODELS.items():
            patch = clone.git("diff", base, clone.variant(source(issue, statements(issue))))
            patches[name].append({"instance_id": f"t-{issue}", "model_patch": patch})
        test = {f"src/test/java/C{issue}Test.java": TEST % issue}
        fix = clone.commit(source(issue, [LOW, HIGH]) | test)
        text = {"title": f"Bound number {issue}", "body": HIGH if issue == QUOTING else "Wrong."}
        issues.append({"instance_id": f"t-{issue}", "base_commit": base, "fix_commit": fix} | text)
        base = fix
    clone.git("tag", "1.1")
    write_lines(folder / "issues.jsonl", issues)
    models = {name: {"agent": "recorded", "predictions": f"{name}.jsonl"} for name in MODELS}
    for name, (_, resolved) in MODELS.items():
        write_lines(folder / f"{name}.jsonl", patches[name])
        if resolved is not None:
            results = {f"t-{issue}": {"resolved": issue in resolved} for issue in EVERY}
            (folder / f"{name}.json").write_text(json.dumps(results))
            models[name]["test_results"] = f"{name}.json"
    models["tangled"]["trained_until"] = "2019-06"
    run(folder, write_study(folder, models, analyzers=["syntax", "architecture"]))
    return folder


def answer(study, model, metric="cognitive"):
    (row,) = table(study, "answers", model=model, metric=metric).itertuples()
    return row


def test_the_humans_change_without_its_tests_is_the_same_on_every_metric(study):
    answers = table(study, "answers", model="twin")
    assert (len(answers), set(answers["copies"])) == (6, {12})
    assert answers[["verdict", "difference", "n"]].values.tolist() == [["same", 0, 12]] * 6
    shares = table(study, "overview", model="twin", split="all").set_index("measure")["mean"]
    assert shares.to_dict() == {"overlap": 1, "passes": 1, "copies_fix": 1, "ships_test": 0}


def test_the_registered_test_calls_that_model_better_and_the_page_says_why(study):
    where = {"hypothesis": "H02b", "variant": "registered", "scope": "all", "metric": "cognitive"}
    assert table(study, "tests", model="twin", **where)["verdict"].item() == "lower"
    rows = Page(study / "results").rows("differing")
    why = "The finding is gone once test code is left out (13 issues)"
    assert rows[rows.index(["twin"]) + 1] == ["Cognitive complexity", "Less debt", "Same", why]


@pytest.mark.parametrize(
    ("metric", "usual", "deepest"), [("cognitive", 5, 9), ("cyclomatic", 2, 3)]
)
def test_a_tangle_is_more_by_the_planted_amount_in_a_single_project(study, metric, usual, deepest):
    found = answer(study, "tangled", metric)
    assert (found.verdict, found.inference, found.basis) == ("more", "issues", "passing")
    assert found.difference == pytest.approx((11 * usual + deepest) / 12)
    assert 0 < found.low < found.difference < found.high
    assert (found.human_change, found.typical) == (2, 2)


def test_a_model_that_does_less_is_never_less_for_that(study):
    for name in ("answers", "answer_parts"):
        assert set(table(study, name, verdict="less")["model"]) == {"neat"}
    assert set(table(study, "answers", model="shirker")["verdict"]) == {"same"}
    failing, untested = answer(study, "half"), answer(study, "half-untested")
    assert (failing.basis, failing.n, failing.verdict) == ("passing", 0, "undecided")
    assert (untested.basis, untested.difference) == ("applied", -1)
    assert (untested.verdict, untested.undecided) == ("undecided", "may_do_less")
    parts = table(study, "answer_parts", model="half", metric="cognitive", part="failing")
    assert parts[["n", "difference", "verdict"]].values.tolist() == [[12, -1, "undecided"]]


def test_imported_results_do_not_pass_for_a_list_of_what_compiles(study):
    assert set(table(study, "answer_parts", split="verdict")["part"]) == {"passing", "failing"}


def test_each_row_says_whether_its_patches_were_tested(study):
    rows = Page(study / "results").overview
    assert "equal in 12 passing fixes (12 copied); a typical fix is 2" in rows["twin"][2]
    assert "in 12 untested fixes; needs tests" in rows["half-untested"][2]


def test_a_neater_patch_that_passes_is_less(study):
    found = answer(study, "neat")
    assert (found.verdict, found.difference) == ("less", -2)


def test_an_issue_that_quotes_its_fix_stays_out_and_the_counts_add_up(study):
    answers = table(study, "answers")
    parts = ["n", "quotes_fix", "not_applied", "no_production", "not_in_basis", "not_measured"]
    assert set(answers[parts].sum(axis=1)) == {13}
    assert [getattr(answer(study, "shirker"), name) for name in parts] == [6, 1, 6, 0, 0, 0]
    assert set(table(study, "differences", issue=f"t-{QUOTING}")["left_out"]) == {"quotes_fix"}
    assert table(study, "overview")["n"].max() == 12


def test_results_are_split_at_the_end_of_the_month_in_which_training_ended(study):
    parts = table(study, "answer_parts", split="training", metric="cognitive")
    assert parts[["model", "part", "n", "difference"]].values.tolist() == [
        ["tangled", "after", 4, 5],
        ["tangled", "before", 8, 5.5],
    ]
    rows = Page(study / "results").rows("training")
    assert [row[0] for row in rows] == [
        "tangled",
        "Fixed before its training ended",
        "Fixed after it",
    ]


@pytest.fixture(params=[(1280, 800), (390, 844)], ids=["desktop", "phone"])
def page(request, chromium, study):
    context = chromium.new_context(
        viewport=dict(zip(("width", "height"), request.param, strict=True))
    )
    opened = context.new_page()
    opened.goto((study / "results/report.html").as_uri())
    yield opened
    context.close()


def test_the_first_screen_names_each_model_with_its_answer(page):
    said = {"twin": "Same", "tangled": "More", "neat": "Less", "shirker": "Same"}
    said |= {"half": "Undecided", "half-untested": "Undecided"}
    sentence = page.locator("#answer-debt")
    expect(sentence).to_be_in_viewport(ratio=1)
    for claim in (
        "tangled adds more debt: +5.3 per fix (",
        "where a typical fix changes it by 2",
        "neat adds less debt: \N{MINUS SIGN}2 per fix",
        "shirker and twin add the same",
        "undecided for half and half-untested",
    ):
        expect(sentence).to_contain_text(claim)
    for model, verdict in said.items():
        row = page.locator("#overview tr", has=page.get_by_text(model, exact=True))
        expect(row.locator("td").nth(2)).to_contain_text(verdict)
        if page.viewport_size["width"] > 390:  # On a phone, the rows follow at once.
            expect(row).to_be_in_viewport(ratio=1)
    expect(page.locator("#overview tbody tr").nth(2)).to_be_in_viewport(ratio=1)
    expect(page.locator("#overview tbody tr").last).to_contain_text("human")
    expect(page.locator("#overview-notes")).to_contain_text("this project alone")
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]


def test_no_code_or_symbol_is_shown_until_the_reader_asks(page):
    jargon = re.compile(r"H0\d|RQ\d|\bF1\b|\b[nprq] [=<]|BM25|[a-z]_[a-z]|\(syntax\)")
    shown = page.locator("main").inner_text()
    assert jargon.findall(shown) == []
    page.get_by_text("Show the registered tests").press("Enter")
    expect(page.locator("#verdict-H02b")).to_be_visible()
    assert {"H02", "RQ2", "F1"} <= set(jargon.findall(page.locator("main").inner_text()))


def follow(page, link, by_keyboard):
    if not by_keyboard:
        return link.click()
    for _ in range(40):
        page.keyboard.press("Tab")
        if link.evaluate("link => link === document.activeElement"):
            return page.keyboard.press("Enter")
    pytest.fail("Tab does not reach the link")


@pytest.mark.parametrize("by_keyboard", [False, True])
def test_a_finding_leads_to_its_largest_case_in_two_clicks(page, by_keyboard):
    follow(page, page.locator("#overview").get_by_role("link", name="More: +5.3"), by_keyboard)
    page.wait_for_url("**/cases/index.html*")
    follow(page, page.locator("a[href*='pages/']").first, by_keyboard)
    expect(page.locator("h1")).to_have_text(f"Bound number {DEEPEST}")
    assert f"/t-{DEEPEST}/tangled.html" in page.url


def test_another_end_of_training_reruns_only_what_shows_it(study):
    file = study / "study.yaml"
    file.write_text(file.read_text().replace("2019-06", "July 2019"))
    assert set(rules_run(run(study, "study.yaml"))) <= {
        "answers",
        "cases",
        "protocol",
        "report",
        "all",
    }
    assert table(study, "answer_parts", part="before", metric="cognitive")["n"].item() == 12
