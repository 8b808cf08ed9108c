"""A rater's page in Chromium. A script gives the answers.

`release/` has what version 0.1.0's pages of these cases downloaded and left in the browser.
"""

import csv
import json
from pathlib import Path

import pytest
from markupsafe import Markup
from playwright.sync_api import expect

from agentdebt.core.rating.handouts import Handouts, hand_out
from agentdebt.core.rating.items import View, item_id
from agentdebt.core.rating.sheets import read_sheets
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.pairs.handouts import QUESTION as PAIRS
from agentdebt.replay.audit.blinding import QUESTION as AUDIT
from agentdebt.replay.audit.blinding import view_for
from agentdebt.replay.audit.labels import read_audit_sheets
from agentdebt.review.evaluation.handouts import QUESTIONS

pytestmark = pytest.mark.tools

RELEASE = Path(__file__).with_name("release")
RATERS = ["rater-1", "rater-2"]
CASES = [{"case": item_id(str(n)), "model": "m", "human_tree": "1", "tree": "2"} for n in range(12)]
VIEWS = [view_for(RATERS[0], case)[0].id for case in CASES]
ONE, TWO, THREE = VIEWS[:3]
SCORE, FABRICATION = QUESTIONS


class Browser:
    """One profile, whose tabs share a storage."""

    def __init__(self, context, folder):
        self.context, self.folder, self.errors = context, folder, []
        context.on("weberror", lambda raised: self.errors.append(raised.error))

    def open(self, views=VIEWS, question=AUDIT, rater=RATERS[0], place="here", study="A study"):
        to = Handouts(self.folder / place, 1, study, synthetic=True)
        hand_out(question, rater, dict.fromkeys(views, Markup("<p>A case</p>") * 30), to)
        tab = self.context.new_page()
        tab.on("dialog", lambda leaving: leaving.accept())
        tab.goto((to.folder / f"{rater}.html").as_uri())
        return tab

    def download(self, tab):
        with tab.expect_download() as started:
            tab.click("#download")
        started.value.save_as(file := self.folder / "downloads" / started.value.suggested_filename)
        return file

    def answers(self, tab):
        return rows_of(self.download(tab))

    def load(self, tab, sheet, name="rater-1.csv"):
        """What the page says of it."""
        content = sheet.read_bytes() if isinstance(sheet, Path) else sheet
        content = content.encode() if isinstance(content, str) else content
        tab.evaluate("document.getElementById('loaded').value = ''")
        tab.set_input_files("#load", {"name": name, "mimeType": "text/csv", "buffer": content})
        expect(tab.locator("#loaded")).not_to_be_empty()
        return tab.inner_text("#loaded")


@pytest.fixture
def browser(chromium, tmp_path):
    with chromium.new_context(offline=True) as context:
        yield (made := Browser(context, tmp_path))
    assert not made.errors


def rows_of(sheet):
    with sheet.open(encoding="utf-8-sig", newline="") as stream:
        rows = {row["case"]: (row["answer"], row["note"]) for row in csv.DictReader(stream)}
    return {case: row for case, row in rows.items() if any(row)}


def choose(tab, case, answer):
    tab.check(f"#{case} [value='{answer}']")


def note(tab, case, text):
    tab.fill(f"#{case} [type=text]", text)


def labels_of(*sheets):
    return read_audit_sheets(sheets, CASES, RATERS, seed=1)


def test_choices_and_notes_reach_the_workflow(browser):
    tab = browser.open()
    choose(tab, ONE, "neither")
    choose(tab, ONE, "both")
    note(tab, TWO, '=1, "é"')
    tab.reload()
    assert tab.inner_text("#progress") == "1 of 12 answered"
    assert rows_of(sheet := browser.download(tab)) == {ONE: ("both", ""), TWO: ("", '\'=1, "é"')}
    assert labels_of(sheet)["rater-1"] == {CASES[0]["case"]: "alternative"}


def order_of(tab):
    return tab.eval_on_selector_all("article", "all => all.map((own) => own.id)")


def expect_to_be_at(tab, case):
    """It has the focus, and its first line is neither out of sight nor under the tools."""
    expect(tab.locator(f"#{case}")).to_be_focused()
    expect(tab.locator(f"#{case} .aside")).to_be_in_viewport(ratio=1)
    tools, line = (tab.locator(own).bounding_box() for own in ("#tools", f"#{case} .aside"))
    assert line["y"] >= tools["y"] + tools["height"]


@pytest.mark.parametrize("width", [1280, 390])
def test_the_focus_goes_to_the_next_open_case_and_a_skipped_one_comes_last(browser, width):
    tab = browser.open(VIEWS[:3])
    tab.set_viewport_size({"width": width, "height": 700})
    first, second, third = order_of(tab)
    choose(tab, second, "A")
    tab.press("#next", "Enter")
    expect_to_be_at(tab, third)
    tab.locator(f"#{third}").get_by_role("button", name="Skip this case").press("Enter")
    expect_to_be_at(tab, first)
    for answered, following in ((first, f"#{third}"), (third, "#download")):
        choose(tab, answered, "B")
        tab.locator(f"#{answered}").get_by_role("button", name="Next open case").press("Enter")
        expect(tab.locator(following)).to_be_focused()


def test_a_cleared_case_is_open_again_and_keeps_its_note(browser):
    tab = browser.open()
    choose(tab, ONE, "A")
    note(tab, ONE, "Unsure")
    tab.locator(f"#{ONE}").get_by_role("button", name="Clear").press("Enter")
    assert not tab.locator("input:checked").count()
    tab.reload()
    assert tab.inner_text("#progress") == "0 of 12 answered"
    assert browser.answers(tab) == {ONE: ("", "Unsure")}


def test_the_place_outlasts_a_reload_and_the_tab(browser):
    tab = browser.open()
    order = order_of(tab)
    assert tab.evaluate("scrollY") == 0
    choose(tab, order[7], "A")
    tab.reload()
    expect_to_be_at(tab, order[7])
    tab.evaluate("id => document.getElementById(id).scrollIntoView()", order[3])
    tab.wait_for_function("id => Object.values(localStorage).includes(id)", arg=order[3])
    tab.close()
    expect_to_be_at(tab := browser.open(), order[3])
    tab.click("#next")
    expect_to_be_at(tab, order[4])
    for other in browser.open(study="Another study"), browser.open(order[:4]):
        assert other.evaluate("scrollY") == 0


@pytest.mark.parametrize("is_told", [True, False])
def test_two_tabs_lose_nothing_even_if_one_is_not_told_of_the_other(browser, is_told):
    older, newer = browser.open(), browser.open()
    if not is_told:  # as when the browser has frozen it
        older.evaluate("window.onstorage = window.onfocus = null")
    choose(newer, ONE, "A")
    choose(newer, TWO, "B")
    note(newer, THREE, "From the newer")
    if is_told:
        expect(older.locator("#progress")).to_have_text("2 of 12 answered")
    assert browser.answers(older).keys() == {ONE, TWO, THREE}
    note(older, ONE, "From the older")
    choose(older, THREE, "both")
    expected = {ONE: ("A", "From the older"), TWO: ("B", ""), THREE: ("both", "From the newer")}
    assert [browser.answers(tab) for tab in (older, newer, browser.open())] == [expected] * 3


def test_a_loaded_sheet_adds_to_the_page_and_replaces_nothing(browser):
    tab = browser.open()
    choose(tab, TWO, "A")
    note(tab, TWO, "Here")
    rows = f'"Yes;\n""or""";"{ONE.upper()}";"b"\nThere;{TWO};B\nHard;{THREE};maybe\n;case-1;A'
    assert browser.load(tab, f"Title\nNote;Case;Answer\n{rows}") == (
        f"Loaded: 1. Not loaded, since you chose otherwise here: 1 ({TWO}). Not loaded, since "
        f"they are no answer: 1 ({THREE}). Not loaded, since they name no case: 1 (case-1)."
    )
    assert "not UTF-8" in browser.load(tab, f"case,answer,note\n{THREE},A,é".encode("latin-1"))
    expected = {ONE: ("B", 'Yes; "or"'), TWO: ("A", "Here / There"), THREE: ("", "Hard")}
    assert browser.answers(tab) == expected


def test_answers_to_cases_that_are_not_on_the_page_stay_in_its_downloads(browser):
    tab = browser.open([ONE, TWO])
    choose(tab, TWO, "B")
    assert "not on this page" in browser.load(tab, f"case,answer,note\n{THREE},both,Kept")
    tab.reload()
    expected = {TWO: ("B", ""), THREE: ("both", "Kept")}
    assert browser.answers(tab) == expected
    redrawn = browser.open([ONE, THREE])
    assert redrawn.is_checked(f"#{THREE} [value=both]")
    assert browser.answers(redrawn) == expected


def test_another_raters_sheet_is_refused_by_the_page_and_by_the_workflow(browser):
    views = [view_for(RATERS[1], case)[0].id for case in CASES]
    theirs = browser.open(views, rater=RATERS[1])
    choose(theirs, shared := next(view for view in views if view in VIEWS), "A")
    sheet, tab = browser.download(theirs), browser.open()
    assert "the answers of rater-2" in browser.load(tab, sheet)
    assert "not named for rater-1" in browser.load(tab, f"case,answer\n{shared},A", "rater-10.csv")
    assert "another rater's page" in browser.load(tab, RELEASE / "audit/rater-2.csv")
    assert browser.answers(tab) == {}
    with pytest.raises(UserError, match="rater-2 gave this answer"):
        labels_of(sheet.rename(sheet.with_name("rater-1.csv")))


def test_questions_share_no_answer_and_no_sheets_name(browser):
    """Review asks both of its questions about the same cases."""
    case, given = (
        item_id("0"),
        {"audit": "A", "pairs": "matched", "score": "7", "fabrication": "no"},
    )
    questions = AUDIT, PAIRS, SCORE, FABRICATION
    tabs = [browser.open([case], question) for question in questions]
    for tab, answer in zip(tabs, given.values(), strict=True):
        choose(tab, case, answer)
    sheets = [browser.download(tab) for tab in tabs]
    assert [rows_of(sheet) for sheet in sheets] == [{case: (own, "")} for own in given.values()]
    assert len(set(sheets)) == len(list(browser.folder.glob("here/*.csv"))) == 4
    assert "answers the question “pairs”" in browser.load(tabs[0], sheets[1])
    assert "for another question" in browser.load(tabs[0], RELEASE / "pairs/rater-1.csv")
    assert browser.answers(tabs[0]) == {case: ("A", "")}


@pytest.mark.parametrize(
    "elsewhere", [{"study": "Another study"}, {"place": "there", "views": VIEWS[:5]}]
)
def test_a_moved_page_keeps_its_answers_and_another_studys_asks_first(browser, elsewhere):
    choose(first := browser.open(), ONE, "A")
    choose(first, TWO, "B")
    note(first, THREE, "Later")
    given = {ONE: ("A", ""), TWO: ("B", ""), THREE: ("", "Later")}
    assert browser.answers(browser.open(place="moved")) == given
    other = browser.open(**elsewhere)
    assert browser.download(other) != browser.download(first)
    assert browser.answers(other) == {}
    choose(other, ONE, "neither")
    other.click("#adopt")
    assert browser.answers(other) == given | {ONE: ("neither", "")}
    assert other.is_hidden("#offer")
    assert browser.answers(first) == given


def test_a_browser_without_room_says_so_and_the_download_is_whole(browser):
    tab = browser.open()
    choose(tab, ONE, "A")
    assert tab.is_hidden("#forgetful")
    tab.evaluate("""() => {
      for (let size = 2 ** 23; size >= 1; size /= 2)
        try { localStorage.setItem(size, "x".repeat(size)) } catch {}
    }""")
    choose(tab, TWO, "B")
    assert tab.is_visible("#forgetful")
    assert browser.answers(tab) == {ONE: ("A", ""), TWO: ("B", "")}


def test_the_releases_sheets_open_whole_in_the_page_and_the_workflow(browser, warnings):
    sheet, tab = RELEASE / "audit/rater-1.csv", browser.open()
    assert browser.load(tab, sheet) == "Loaded: 12."
    assert browser.answers(tab) == rows_of(sheet)
    labels = labels_of(sheet, RELEASE / "audit/rater-2.csv")
    assert [len(labels[rater]) for rater in RATERS] == [11, 11]
    assert labels_of(sheet, browser.download(tab))["rater-1"] == labels["rater-1"]

    sheet, case = RELEASE / "pairs/rater-1.csv", "case-948ba18a3b2f"
    assert browser.load(browser.open([case], PAIRS), sheet) == "Loaded: 1."
    views = {case: View(case, case, {"build_only": "build_only"})}
    assert read_sheets([sheet], RATERS, PAIRS, views, 1)["rater-1"] == {case: "build_only"}
    assert not warnings()


def test_what_the_second_releases_page_stored_and_downloaded_opens_whole(browser, root):
    sample, tab = root / "tests/stored/pages/1", browser.open()
    stored = json.loads((sample / "storage.json").read_text())
    tab.evaluate("stored => { Object.assign(localStorage, stored) }", stored)
    tab.reload()
    assert browser.answers(tab) == {ONE: ("A", ""), TWO: ("both", 'Scripted, "é"')}
    labels = labels_of(*sample.glob("*.csv"))["rater-1"]
    assert (len(labels), labels[CASES[1]["case"]]) == (2, "alternative")


def test_what_the_releases_pages_left_in_the_browser_opens_whole(browser):
    stored = json.loads((RELEASE / "storage.json").read_text())
    tab = browser.open(VIEWS[:6])
    tab.evaluate("stored => { Object.assign(localStorage, stored) }", stored)
    tab.reload()
    assert browser.answers(tab) == (expected := rows_of(RELEASE / "audit/rater-1.csv"))
    note(tab, ONE, "Added")
    assert browser.answers(browser.open()) == expected | {ONE: ("B", "Added")}
    tab.click(f"#{ONE} .clear")
    assert browser.answers(browser.open()) == expected | {ONE: ("", "Added")}
    assert tab.evaluate("({ ...localStorage })").items() >= stored.items()

    scored, checked = "case-ed6576411d3b", "case-fb2d8077aac5"
    for question, case, answer in ((SCORE, scored, "7"), (FABRICATION, checked, "yes")):
        assert browser.answers(browser.open([scored, checked], question)) == {case: (answer, "")}
    assert browser.answers(browser.open([f"{item_id('other')}-x"], place="there")) == {}
