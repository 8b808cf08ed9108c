"""Each question's answer in plain words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping

import pandas as pd

from agentdebt.report.results import Results, about, name_of
from agentdebt.tables.catalogue import Metric


def localization(results: Results, scope: str) -> str:
    registered, by_lines = (
        results.scores(scope, variant, "f1").mean() for variant in ("registered", "by_lines")
    )
    if by_lines.isna().all():
        return "No patch could be scored, so H01 cannot be tested."
    package, class_, method = map(number, registered)
    tests = {m: results.omnibus("H01", scope, model=m, metric="f1") for m in results.models}
    return (
        f"The models' mean F1 is {package} for packages, {class_} for classes and {method} for "
        f"methods ({_listed(map(number, by_lines))} when broken files are scored by their lines). "
        + _omnibus("The difference between the levels (H01)", tests, "every model", results.alpha)
    )


def debt(results: Results, scope: str) -> str:
    tests = {
        _label(metric): results.omnibus("H02a", scope, **about(metric))
        for metric in results.headline_metrics
    }
    claim = "{who} added significantly {direction} to {what}"
    return " ".join(
        [
            *_against_human(results, "H02b", scope, results.models, claim, ("more", "less")),
            _omnibus(
                "The difference among the models (H02a)",
                tests,
                "the headline metrics",
                results.alpha,
            ),
        ]
    )


def evolution(results: Results, scope: str) -> str:
    claim = "{who} would bring significantly {direction} growth of {what}"
    models = results.mean_and_models
    return " ".join(_against_human(results, "H03", scope, models, claim, ("faster", "slower")))


def no_production(results: Results) -> str | None:
    own = results.conduct[results.conduct["model"].isin(results.models)]
    parsable, without = int((own["applied"] + own["empty"]).sum()), int(own["no_production"].sum())
    if not parsable:
        return None
    return (
        f"{without} of the models' {parsable} applied or empty patches ({without / parsable:.0%}) "
        "change no production code. A patch that does little adds little debt, and no patch was "
        "checked for being correct."
    )


def number(value: float, digits: int = 2) -> str:
    return "\N{EN DASH}" if pd.isna(value) else f"{value:z,.{digits}f}"


def _against_human(
    results: Results,
    hypothesis: str,
    scope: str,
    models: list[str],
    claim: str,
    directions: tuple[str, str],
) -> Iterator[str]:
    """Only robust findings are claimed."""
    tests = pd.DataFrame(
        dict(results.contrast(hypothesis, scope, metric, model)) | {"label": _label(metric)}
        for metric in results.headline_metrics
        for model in models
    )
    if tests["p"].isna().all() and not _is_identical(tests):
        reason = tests.nlargest(1, "n")["not_testable"].item()
        yield f"{hypothesis} cannot be tested ({reason}), so nothing is concluded."
        return
    robust = tests[tests["finding"] == "robust"]
    findings = []
    for direction, sign in zip(directions, (1, -1), strict=True):
        found = robust[sign * robust["effect_size"] > 0].groupby("label", sort=False)["model"]
        who = {str(label): _who(list(names), models) for label, names in found}
        findings.append(
            [
                claim.format(who=by, direction=direction, what=what)
                for by, what in _inverted(who).items()
            ]
        )
    worse, better = findings
    none_worse = claim.format(who="no model", direction=directions[0], what="any headline metric")
    yield f"Compared with the human ({hypothesis}), {'; '.join(worse) or none_worse}."
    if better:
        yield f"In the other direction, {'; '.join(better)}."
    yield from _caveats(tests)


def _caveats(tests: pd.DataFrame) -> Iterator[str]:
    """What the robust findings leave unsaid."""
    if borderline := int((tests["finding"] == "borderline").sum()):
        yield f"Borderline contrasts, in italics below: {borderline}."
    if weak := int(tests["note"].notna().sum()):
        yield f"In {weak} of {len(tests)} contrasts (†), too few pairs differ to be robust."
    for model, own in tests.groupby("model", sort=False):
        if _is_identical(own):
            yield f"For {name_of(str(model))}, every value equals the human's."
        elif own["p"].isna().all():
            yield f"No test of {name_of(str(model))} is possible ({own['not_testable'].iloc[0]})."


def _is_identical(tests: pd.DataFrame) -> bool:
    return all(str(reason).startswith("no variation") for reason in tests["not_testable"])


def _omnibus(subject: str, tests: Mapping[str, pd.Series], everyone: str, alpha: float) -> str:
    verdicts = {}
    for name, test in tests.items():
        if pd.isna(test["p"]):
            verdicts[name] = f"cannot be tested for {{}} ({test['not_testable']})"
        else:
            verdicts[name] = f"is {'' if test['p'] < alpha else 'not '}significant for {{}}"
    sharing = _inverted(verdicts)
    unanimous = len(sharing) == 1 and len(tests) > 1
    clauses = [verdict.format(everyone if unanimous else who) for verdict, who in sharing.items()]
    return f"{subject} {'; it '.join(clauses)}."


def _inverted(statements: Mapping[str, str]) -> dict[str, str]:
    """Each statement once, with the list of what it is said of."""
    sharing = defaultdict(list)
    for name, statement in statements.items():
        sharing[statement].append(name)
    return {statement: _listed(names) for statement, names in sharing.items()}


def _who(names: list[str], models: list[str]) -> str:
    return "every model" if len(names) == len(models) > 1 else _listed(map(name_of, names))


def _label(metric: Metric) -> str:
    label = metric.label
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last
