"""The report's section on working patches, from made-up tables."""

from reports import report

COUNTS = dict.fromkeys(("passes", "regresses", "fails", "does_not_compile", "compiles"), 0)
COUNTS |= {"tasks": 10, "unknown": 0, "no_patch": 0}


def rate(name, part, whole, low, high):
    ends = {f"{name}_rate_low": low, f"{name}_rate_high": high}
    return {name: part, f"{name}_of": whole, f"{name}_rate": part / whole} | ends


IMPORTED = COUNTS | {"model": "a", "source": "imported", "passes": 3, "unknown": 7}
HUMAN = COUNTS | {"model": "human", "source": "run", "passes": 8, "compiles": 1, "unknown": 1}
MODEL = HUMAN | {"model": "a", "passes": 2, "fails": 3, "does_not_compile": 3, "compiling_empty": 2}
MODEL |= rate("compiling", 6, 9, 0.35, 0.88) | rate("passing", 2, 8, 0.07, 0.59)
MODEL |= {"regressing": 0, "regressing_of": 0}


def test_the_rates_come_with_their_denominators_and_macros(tmp_path):
    differing = {"project": "p", "model": "a", "verdict": "regresses", "resolved": True}
    page = report(
        tmp_path,
        verification=[HUMAN, MODEL, IMPORTED],
        disagreements=[differing | {"issue": "7", "cause": "regresses"}],
    )
    assert "from failing to passing: 8 of 10." in page.section("working")
    assert "could be judged: 1 of 10." in page.section("working")
    none = ["\N{EN DASH}"] * 2
    expected = ["a", "6 of 9", "2", "67% [35%, 88%]", "2 of 8", "25% [7%, 59%]", *none]
    assert page.rows("working")[1] == expected
    assert page.rows("working-verdicts")[-2:] == [
        ["Imported results"],
        ["a", "10", "3", "0", "0", "0", "0", "7", "0"],
    ]
    (cause,), row = page.rows("disagreements")
    assert ("breaks other tests" in cause, row) == (True, ["p", "7", "a", "regresses", "resolved"])
    assert "No verdict that was run disagrees" not in page.text
    macros = (tmp_path / "paper/numbers.tex").read_text()
    assert r"{verified/a/passing_rate_high}{59\%}" in macros
    assert "{verified/a/compiling_of}{9}" in macros
    assert "{imported/a/passes}{3}" in macros
    assert "{disagreements/regresses}{1}" in macros
    assert not page.strays


def test_imported_results_alone_give_no_rate(tmp_path):
    section = report(tmp_path, verification=[IMPORTED]).section("working")
    assert "No patch was compiled or tested here" in section
    assert "%" not in section
