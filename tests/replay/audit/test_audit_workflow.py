"""Case pages and an audit through the real command. A script gives the labels."""

import html
import re
import shutil

import pandas as pd
import pytest
import yaml
from playwright.sync_api import expect
from studies import command, run, table

from agentdebt.core.rating.config import Size
from agentdebt.core.rating.handouts import Handouts
from agentdebt.demo.domains import DOMAINS
from agentdebt.demo.study import generate
from agentdebt.replay.audit.draw import draw
from agentdebt.replay.audit.handouts import write_handouts
from agentdebt.replay.cases.project import open_project

NAME, MODELS = DOMAINS[0].name, ["synthetic-astray", "synthetic-peer"]
TABLES = [f"results/tables/{name}.csv" for name in ("audit", "agreement", "corrected")]


def write_study(folder, audit):
    study = {
        "projects": {NAME: {"repository": f"{NAME}.git", "issues": {"file": f"{NAME}.jsonl"}}},
        "models": {m: {"agent": "recorded", "predictions": f"{m}.jsonl"} for m in MODELS},
        "analyzers": ["syntax"],
        "verify": False,
        "audit": audit,
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(study))


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    generate(folder, seed=3, domains=DOMAINS[:1], releases=6)
    write_study(folder, {"size": 1000})
    run(folder, "study.yaml", *TABLES, "audit_pages", "cases", "localization")
    return folder


def scores(folder):
    rows = table(folder, "localization", scope="all", variant="registered")
    patches = (
        pd.read_parquet(folder / f"results/projects/{NAME}/patches/{m}.parquet").assign(model=m)
        for m in MODELS
    )
    return rows.merge(pd.concat(patches)[["issue", "model", "status"]])


def articles(folder, rater):
    page = (folder / f"results/audit/handouts/{rater}.html").read_text()
    return dict(re.findall(r'<article id="(.+?)".*?>(.*?)</article>', page, re.DOTALL))


def production_entities(folder, author):
    rows = pd.read_parquet(folder / f"results/projects/{NAME}/entities/{author}.parquet")
    return rows[rows["role"] == "production"]


def letters_of_the_model(folder, rater):
    """By view. Told by what the page shows, and not by the code that arranged it."""
    cases = table(folder, "audit").drop_duplicates("case").set_index("case")
    touched = production_entities(folder, "human")
    letters = {}
    for view, article in articles(folder, rater).items():
        case = cases.loc[view[:-2]]
        humans = set(
            touched["entity"][touched["issue"].eq(case.issue) & touched["level"].eq(case.level)]
        )
        lists = re.findall("<ul>(.*?)</ul>", article.replace("<wbr>", ""), re.DOTALL)
        a, both, b = (set(re.findall("<code>(.*?)</code>", html.unescape(x))) for x in lists)
        assert humans in (a | both, b | both)
        letters[view] = "B" if humans == a | both else "A"
    return letters


def fill(folder, name, answers):
    (folder / "labels").mkdir(exist_ok=True)
    rows = "".join(f"{view},{answer}\n" for view, answer in answers.items())
    (folder / f"labels/{name}.csv").write_text(f"case,answer\n{rows}")


def test_every_case_has_a_page_that_agrees_with_its_scores(made):
    pages = list(made.glob("results/cases/pages/*/*/*.html"))
    assert len(pages) == 2 * len(
        pd.read_parquet(made / f"results/projects/{NAME}/patches/human.parquet")
    )
    assert all("Synthetic data" in page.read_text() for page in pages)
    rows = scores(made)
    assert {"applied", "empty", "broken"} <= set(rows["status"])
    with open_project(made / "results", NAME, {}, set(rows["issue"])) as project:
        for row in table(made, "localization", scope="all").query("model in @MODELS").itertuples():
            human, model = project.touched(row.issue, row.model, row.variant)[row.level].values()
            sizes = len(human & model), len(model - human), len(human - model)
            assert sizes == (row.tp, row.fp, row.fn)
    broken = rows.query("status == 'broken'").iloc[0]
    page = made / f"results/cases/pages/{NAME}/{broken.issue}/{broken.model}.html"
    assert "<b>syntax</b> did not measure this patch: it leaves a file with" in page.read_text()
    link = re.search('href="([^"]+)">Report', page.read_text())[1]
    assert (page.parent / link).resolve() == made / "results/report.html"


def test_a_case_on_request(made):
    issue, model = scores(made).loc[0, ["issue", "model"]]
    target = f"results/projects/{NAME}/cases/{issue}/{model}.html"
    done = command("agentdebt", made, "run", "study.yaml", target, target.replace(issue, "7"), "-k")
    assert "error: 7 is not a task (no such issue)" in done.stdout
    by_default = (made / f"results/cases/pages/{NAME}/{issue}/{model}.html").read_text()
    assert (made / target).read_text().partition("</ul>")[2] == by_default.partition("</ul>")[2]


def test_the_population_and_a_sample_of_it(made):
    key = ["issue", "model", "level"]
    divergent = scores(made).query("status == 'applied' and fp + fn > 0 and tp + fn > 0")
    cases = table(made, "audit")
    assert cases[key].to_numpy().tolist() == sorted(divergent[key].to_numpy().tolist())
    ids = {tuple(case[name] for name in key): case["case"] for _, case in cases.iterrows()}
    sample, _ = draw(made / "results", {NAME: {}}, MODELS[:1], Size(size=9), seed=7)
    assert [ids[tuple(c[name] for name in key)] for c in sample] == [c["case"] for c in sample]
    own = divergent.query("model == @MODELS[0]")
    assert [case["weight"] for case in sample] == [len(own) / 9] * 9
    for level, share in own["level"].value_counts(normalize=True).items():
        assert abs(sum(case["level"] == level for case in sample) - 9 * share) < 2
    assert draw(made / "results", {NAME: {}}, [], Size(), seed=1) == ([], [])


@pytest.mark.parametrize(("name", "column"), [("patches", "tree"), ("entities", "entity")])
def test_another_patch_or_other_places_make_another_case(made, tmp_path, name, column):
    shutil.copytree(made / "results/projects", tmp_path / "projects")
    file = tmp_path / f"projects/{NAME}/{name}/{MODELS[0]}.parquet"
    rows = pd.read_parquet(file)
    before = table(made, "audit", model=MODELS[0], level="method")
    issue = before["issue"].iloc[0]
    rows.loc[rows["issue"] == issue, column] += "0"
    rows.to_parquet(file)
    sample, _ = draw(tmp_path, {NAME: {}}, MODELS, Size(size=1000), seed=1)
    assert before["issue"][~before["case"].isin(c["case"] for c in sample)].tolist() == [issue]


def test_a_raters_page_names_no_author(made):
    page = (made / "results/audit/handouts/rater-1.html").read_text()
    assert not re.search("human|model|astray|peer|scratch", page, re.IGNORECASE)
    assert "Synthetic data" in page
    assert set(letters_of_the_model(made, "rater-1").values()) == {"A", "B"}


def test_no_test_tells_an_author_and_a_case_that_differs_only_in_tests_is_not_asked(made):
    touched = {author: production_entities(made, author) for author in ("human", *MODELS)}
    cases, shown = table(made, "audit"), articles(made, "rater-1")

    def places(case, author):
        rows = touched[author]
        return set(rows["entity"][rows["issue"].eq(case.issue) & rows["level"].eq(case.level)])

    alike = pd.Series([places(c, "human") == places(c, c.model) for c in cases.itertuples()])
    assert 0 < alike.sum() < len(cases)
    assert set(cases[alike]["status"] + " " + cases[alike]["label"]) == {"evident alternative"}
    assert set(cases[~alike]["status"]) == {"unrated"}
    assert {view[:-2] for view in shown} == set(cases[~alike]["case"])
    assert not re.search("test", "".join(shown.values()), re.IGNORECASE)
    pooled = table(made, "corrected", model="(all)")
    assert pooled["evident"].sum() == pooled["labelled"].sum() == alike.sum()
    assert pooled["corrected"].isna().all()
    assert not (made / "labels").exists()


def test_tests_are_shown_where_they_are_the_whole_fix(made, tmp_path):
    shutil.copytree(made / "results/projects", tmp_path / "projects")
    file = tmp_path / f"projects/{NAME}/patches/human.parquet"
    pd.read_parquet(file).assign(changes_production=False).to_parquet(file)
    sample, _ = draw(tmp_path, {NAME: {}}, MODELS, Size(size=1000), seed=1)
    assert not any(case["evident"] for case in sample)
    write_handouts(tmp_path, sample, ["r"], {NAME: {}}, Handouts(tmp_path, 1, "A study"))
    page = (tmp_path / "r.html").read_text()
    assert page.count("This case shows tests too") == len({case["case"] for case in sample})
    assert "src/test/java" in page


def tab_to(tab, selector):
    for _ in range(30):
        if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
            expect(tab.locator(":focus")).to_be_in_viewport()
            return
        tab.keyboard.press("Tab")
    pytest.fail(f"Tab does not lead to {selector}")


def rate_by_keyboard(tab, answers):
    """Skip the first case until the end, reload halfway, and return the download."""
    tab_to(tab, "#next")
    tab.keyboard.press("Enter")
    tab_to(tab, ".onward")
    tab.keyboard.press("Enter")
    skipped, *others = answers
    for view in (*others, skipped):
        if view == others[len(others) // 2]:
            tab.reload()
        expect(tab.locator(f"#{view}")).to_be_focused()
        tab_to(tab, "[type=radio]")
        tab.keyboard.press("Space")
        for _ in range(["both", "A", "B", "neither", "unclear"].index(answers[view])):
            tab.keyboard.press("ArrowDown")
        tab_to(tab, ".onward")
        tab.keyboard.press("Enter")
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")
    with tab.expect_download() as started:
        tab.keyboard.press("Enter")
    return started.value


def rows_on_the_report(tab, name):
    """Unfold the table and what holds it by keyboard, and return its rows of cells."""
    for folded in tab.locator(f"details:has(#{name}), #{name}").all():
        if folded.get_attribute("open") is None:
            folded.locator("summary").first.press("Enter")
    expect(tab.locator(f"#{name} table")).to_be_visible()
    return [own.split("\t") for own in tab.locator(f"#{name} tbody tr").all_inner_texts()]


@pytest.mark.tools
def test_labels_go_by_keyboard_from_the_pages_to_the_report(made, chromium):
    """One rater is at a desk, and one has a phone. They differ on one case of methods."""
    cases = table(made, "audit")
    asked = cases[cases["status"] == "unrated"].drop_duplicates("case")
    valid = set(asked["case"][::2])
    disputed = asked.query("level == 'method' and case not in @valid")["case"].iloc[0]
    widths = {"rater-1": 1280, "rater-2": 390}
    for (rater, width), accepted in zip(widths.items(), (valid, valid | {disputed}), strict=True):
        answers = {
            view: letter if view[:-2] in accepted else {"A": "B", "B": "A"}[letter]
            for view, letter in letters_of_the_model(made, rater).items()
        }
        with chromium.new_context(offline=True, viewport={"width": width, "height": 800}) as own:
            (tab := own.new_page()).on("dialog", lambda leaving: leaving.accept())
            tab.goto((made / f"results/audit/handouts/{rater}.html").as_uri())
            sheet = rate_by_keyboard(tab, answers)
            sheet.save_as(made / "downloads" / sheet.suggested_filename)
    write_study(made, {"size": 1000, "labels": "downloads"})
    run(made, "study.yaml", "results/report.html")

    n, yes = len(asked), len(valid)
    chance = (yes * (yes + 1) + (n - yes) * (n - yes - 1)) / n**2
    kappa = (1 - 1 / n - chance) / (1 - chance)
    restored = cases[cases["case"].isin(valid) | cases["status"].eq("evident")]
    rows = (
        scores(made)
        .dropna(subset="f1")
        .merge(restored[["issue", "model", "level", "case"]], "left")
    )
    corrected = rows["f1"].mask(rows["case"].notna(), 1).groupby(rows["level"]).mean()
    for width in widths.values():
        with chromium.new_context(offline=True, viewport={"width": width, "height": 800}) as own:
            (tab := own.new_page()).goto((made / "results/report.html").as_uri())
            (agreement,) = rows_on_the_report(tab, "table-audit-agreement")
            assert agreement[:3] == ["rater-1", "rater-2", str(n)]
            assert agreement[-1].startswith(f"{kappa:.2f}")
            lines = rows_on_the_report(tab, "table-audit-corrected")
            pooled = {line[0]: line[-1] for line in lines[lines.index(["All models"]) + 1 :][:3]}
            for level in ("package", "class"):
                assert pooled[level].startswith(f"{corrected[level]:.2f} [")
            assert pooled["method"].startswith("\N{EN DASH}")
            assert "1 disputed of" in tab.inner_text("#table-audit-corrected .notes")


def test_from_sheets_to_a_correction(made):
    write_study(made, {"size": 1000})

    # Both hold the model's patch valid, but for one case.
    first, second = (letters_of_the_model(made, rater) for rater in ("rater-1", "rater-2"))
    disputed = next(iter(second))
    fill(made, "rater-1", first)
    fill(made, "rater-2", second | {disputed: "neither", f"case-{'0' * 12}-x": "both"})
    assert "rater-2.csv: 1 of its" in run(made, "study.yaml", *TABLES)
    assert set(table(made, "audit", status="disputed")["case"]) == {disputed[:-2]}
    assert table(made, "agreement")["agreement"].item() == pytest.approx(1 - 1 / len(first))
    ruling = letters_of_the_model(made, "adjudication")
    assert [view[:-2] for view in ruling] == [disputed[:-2]]

    # The labels outlast the results, the seed, and the raters' names.
    fill(made, "adjudication", ruling)
    shutil.rmtree(made / "results/audit")
    for number in (1, 2):
        (made / f"labels/rater-{number}.csv").rename(made / f"labels/r{number}.csv")
    write_study(made, {"size": 1000, "seed": 2, "raters": ["r1", "r2"]})
    run(made, "study.yaml", *TABLES, "audit_pages")
    rows = scores(made).dropna(subset="f1")
    expected = rows["f1"].mask(rows["status"] == "applied", 1).groupby(rows["level"]).mean()
    pooled = table(made, "corrected", model="(all)").set_index("level")
    assert dict(pooled["f1"]) == pytest.approx(dict(rows.groupby("level")["f1"].mean()))
    assert dict(pooled["corrected"].fillna(pooled["f1"])) == pytest.approx(dict(expected))

    theirs = (made / "results/audit/handouts/r2.csv").read_text().replace(",,", ",both,")
    (made / "labels/r1.csv").write_text(theirs)
    done = command("agentdebt", made, "run", "study.yaml", *TABLES)
    assert "r1.csv, line 2: r2 gave this answer" in done.stdout

    fill(made, "r1", {disputed: "perhaps"})
    done = command("agentdebt", made, "run", "study.yaml", *TABLES)
    assert "r1.csv, line 2: `perhaps` is not an answer" in done.stdout

    # No rerun takes a sheet, not even one that was filled in where it lay.
    blank = made / "results/audit/handouts/r2.csv"
    blank.write_text(filled := f"case,answer\n{disputed},both\n")
    done = command("agentdebt", made, "run", "study.yaml", "--delete-all-output")
    assert "r2.csv has been filled in" in done.stdout
    assert blank.read_text() == filled

    write_study(made, None)
    run(made, "study.yaml", "--forcerun", "localization", "--until", "localization")
    assert not any((made / name).exists() for name in TABLES)
    assert len(list((made / "labels").iterdir())) == 3
