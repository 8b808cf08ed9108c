"""Sheets, the rater's page, consensus and agreement, with labels that are not the audit's."""

import html
import json
import re
import shutil
import subprocess

import pytest
from markupsafe import Markup

from agentdebt.notices import UserError
from agentdebt.rating.agreement import agreement
from agentdebt.rating.consensus import verdict
from agentdebt.rating.items import Question, View, item_id
from agentdebt.rating.page import hand_out
from agentdebt.rating.sheets import files_in, read_labels, refuse_filled, sheets_by_rater

QUESTION = Question("Is it tested?", [], {"Yes": "it is.", "No": "it is not."})
ONE, TWO, THREE = IDS = [item_id(str(n)) for n in range(3)]
VIEWS = {item: View(item, item, {"Yes": "tested", "No": "untested"}) for item in IDS}


def read(folder, *sheets):
    files = [folder / f"{n}.csv" for n in range(len(sheets))]
    for file, sheet in zip(files, sheets, strict=True):
        file.write_text(sheet, newline="")
    return read_labels(files, QUESTION.answers, VIEWS)


def give(folder, rater="ann", seed=1, items=IDS):
    hand_out(QUESTION, rater, dict.fromkeys(items, Markup("<p>Item</p>")), folder, seed, False)
    return re.findall(r"case-\w+", (folder / f"{rater}.csv").read_text())


@pytest.mark.parametrize(
    "sheet",
    [
        f"case,answer,note\n{ONE},Yes,\n{TWO},No,\n{THREE},,later\n",
        f'\ufeffMy sheet\r\n\r\nNote;ANSWER;Case\r\n"a\nb";no ;{TWO.upper()}\r\n;;\r\n;YES;{ONE}',
        f"case\tanswer\n{ONE}\tyes\n{TWO}\tno\n{ONE}\tYes\n",
    ],
)
def test_a_sheet_as_people_save_it(tmp_path, sheet, warnings):
    assert read(tmp_path, sheet) == {ONE: "tested", TWO: "untested"}
    assert not warnings()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (f"{TWO},maybe", "1.csv, line 2: `maybe` is not an answer; write one of Yes, No"),
        (f"{TWO[:-1]},yes", "1.csv, line 2: `case-.*` is not a case's id"),
        (",yes", "1.csv, line 2: this answer names no case"),
        (f"{TWO},no\n{ONE},no", f"1.csv, line 3: 0.csv, line 2 answers {ONE} otherwise"),
    ],
)
def test_a_bad_answer_names_its_file_and_row(tmp_path, rows, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, f"case,answer\n{ONE},yes\n", f"case,answer\n{rows}\n")


@pytest.mark.parametrize("sheet", [f"case,label\n{ONE},yes\n", f"{ONE},yes\n{TWO},no\n"])
def test_a_sheet_without_its_columns(tmp_path, sheet):
    with pytest.raises(UserError, match="needs the columns `case` and `answer`"):
        read(tmp_path, sheet)


def test_answers_that_are_not_used_get_a_warning(tmp_path, warnings):
    sheets = f"case,answer\n{ONE},yes\n{item_id('other')},no\n", f"case,answer\n{TWO},\n"
    assert read(tmp_path, *sheets) == {ONE: "tested"}
    strays, blank = warnings()
    assert re.search("1 of its 2 answers are not used.* line 3", strays)
    assert "1.csv has no answers" in blank


def test_whose_sheet_a_file_is(tmp_path, warnings):
    for name in ("R1.CSV", "r1 (2).csv", "r10.csv", "r1.xlsx", "~$r1.csv", ".DS_Store"):
        (tmp_path / name).touch()
    found = sheets_by_rater(files_in(tmp_path), ["r1", "r2"])
    assert found == {"r1": [tmp_path / "R1.CSV", tmp_path / "r1 (2).csv"], "r2": []}
    assert [re.search(r"(r1\S+) is not read", w)[1] for w in warnings()] == ["r1.xlsx", "r10.csv"]


@pytest.mark.parametrize("cells", [b",yes,", b",,a note", b",,caf\xe9"])
def test_a_blank_that_was_filled_in_is_refused(tmp_path, cells):
    give(tmp_path)
    blanks = [tmp_path / "ann.csv", tmp_path / "absent.csv"]
    refuse_filled(blanks, tmp_path / "labels")
    blanks[0].write_bytes(blanks[0].read_bytes().replace(b",,", cells, 1))
    with pytest.raises(UserError, match=r"ann.csv has been filled in.*move it to .*labels"):
        refuse_filled(blanks, tmp_path / "labels")


def test_each_rater_has_an_order_which_page_and_sheet_share(tmp_path):
    items = [item_id(str(n)) for n in range(20)]
    first, second = (give(tmp_path, rater, items=items) for rater in ("r1", "r2"))
    assert sorted(first) == sorted(second) == sorted(items)
    assert first != second
    assert re.findall(r'<article id="(.+)"', (tmp_path / "r1.html").read_text()) == first


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_loads_a_sheet_takes_choices_and_gives_a_sheet(tmp_path):
    give(tmp_path)
    stray = item_id("no longer in the sample")
    sheet = (
        f'Title\nNote;Case;Answer\n"Yes;\n""or""";"{ONE}";"no"\n;{TWO};No\n;{THREE};\n;{stray};no'
    )
    user = f"""<script>(async () => {{
      const earlier = new DataTransfer();
      earlier.items.add(new File([{json.dumps(sheet)}], "ann.csv"));
      document.querySelector("#{TWO} [value=Yes]").click();
      document.querySelector("#{TWO} [type=text]").value = '=1, "é"';
      byId("load").files = earlier.files;
      await byId("load").onchange({{ target: byId("load") }});
      const blob = await new Promise((got) => {{
        URL.createObjectURL = (made) => (got(made), "#");
        HTMLAnchorElement.prototype.click = () => {{}};
        byId("download").click();
      }});
      document.body.textContent = byId("loaded").value + "\\n" + await blob.text();
    }})()</script>"""
    page = tmp_path / "ann.html"
    page.write_text(page.read_text() + user)
    options = "--headless --no-sandbox --disable-gpu --disable-background-networking --dump-dom"
    shown = subprocess.run(
        [
            *("chromium", *options.split(), "--virtual-time-budget=10000"),
            *(f"--user-data-dir={tmp_path / 'profile'}", page.as_uri()),
        ],
        capture_output=True,
        text=True,
        timeout=120,
    )
    body = html.unescape(re.search("<body>(.*)</body>", shown.stdout, re.DOTALL)[1])
    said, sheet = body.split("\n", 1)
    assert re.fullmatch("Loaded: 1. .* chose otherwise here: 1. .* not on this page.*: 1.", said)
    assert f'{ONE},No,"Yes; ""or"""' in sheet
    assert f"{stray},no," in sheet
    assert f'{TWO},Yes,"\'=1, ""é"""' in sheet
    assert read(tmp_path, sheet) == {ONE: "untested", TWO: "tested"}


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("aaa-", ("agreed", "a")),
        ("aaab", ("agreed", "a")),
        ("aab-", ("disputed", None)),
        ("aabc", ("adjudicated", "c")),
        ("aa-a", ("unrated", None)),
    ],
)
def test_the_label_that_stands(given, expected):
    names = ["r1", "r2", "r3", "adjudication"]
    labels = {n: {} if x == "-" else {ONE: x} for n, x in zip(names, given, strict=True)}
    assert verdict(ONE, labels, names[:3]) == expected


def between(one, other, alpha=0.05):
    return agreement(dict(enumerate(one)), dict(enumerate(other)), alpha)


def test_kappa_of_the_agreement_study_in_the_manual_of_sas_proc_freq():
    counts = [[10, 4, 1, 0], [5, 10, 12, 2], [2, 4, 12, 5], [0, 2, 6, 13]]
    pairs = [(i, j) for i in range(4) for j in range(4) for _ in range(counts[i][j])]
    one, other = zip(*pairs, strict=True)
    expected = (88, 45 / 88, 0.3449, 0.2030, 0.4868, None)
    assert between(one, [*other, 3]) == pytest.approx(expected, abs=5e-5)
    assert between(one, other, alpha=0.01).kappa_low == pytest.approx(
        0.3449 - 2.576 * 0.0724, abs=2e-4
    )


@pytest.mark.parametrize(
    ("one", "other", "kappa", "reason"),
    [
        ("ab", "", None, "no case"),
        ("a" * 20, "a" * 20, None, "one label throughout"),
        ("ab" * 10, "ab" * 10, 1, "variance is zero"),
        ("a" * 21, "abc" * 7, 0, "variance is zero"),
        ("aabb", "abbb", 0.5, "takes 10 cases"),
    ],
)
def test_what_is_undefined_has_a_reason(one, other, kappa, reason):
    found = between(one, other)
    assert (found.kappa, found.kappa_low, found.kappa_high) == pytest.approx((kappa, None, None))
    assert reason in found.missing
