"""Each question's answer in plain words."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import pandas as pd

from agentdebt.config.schema import HUMAN
from agentdebt.report.results import Results, about, name_of


def localization(results: Results, scope: str) -> str:
    registered, by_lines = (
        results.scores(scope, variant, "f1").mean() for variant in ("registered", "by_lines")
    )
    if registered.isna().all():
        return "No patch could be scored, so H01 cannot be tested."
    package, class_, method = map(number, registered)
    verdicts = {
        model: _omnibus_verdict(results.omnibus("H01", scope, model=model, metric="f1"), results)
        for model in results.models
    }
    return (
        f"The models' mean F1 is {package} for packages, {class_} for classes and {method} for "
        f"methods ({_listed(map(number, by_lines))} when broken files are scored by their lines). "
        + _grouped("A difference between the levels (H01)", verdicts)
    )


def debt(results: Results, scope: str) -> str:
    between_models = {
        _in_text(metric.label): _omnibus_verdict(
            results.omnibus("H02a", scope, **about(metric)), results
        )
        for metric in results.headline_metrics
    }
    return " ".join(
        [
            _against_human(results, "H02b", scope, results.models, ("adds more", "adds less")),
            _grouped("A difference between the models (H02a)", between_models),
        ]
    )


def evolution(results: Results, scope: str) -> str:
    verbs = "has faster growth of", "has slower growth of"
    return _against_human(results, "H03", scope, results.mean_and_models, verbs)


def no_production(results: Results) -> str | None:
    own = results.conduct[results.conduct["model"] != HUMAN]
    parsable, without = int((own["applied"] + own["empty"]).sum()), int(own["no_production"].sum())
    if not parsable:
        return None
    return (
        f"{without} of the models' {parsable} applied or empty patches ({without / parsable:.0%}) "
        "change no production code. A patch that does little adds little debt, and no patch was "
        "checked for being correct."
    )


def number(value: float, digits: int = 2) -> str:
    return "\N{EN DASH}" if pd.isna(value) else f"{round(value, digits) + 0:,.{digits}f}"


def _against_human(
    results: Results, hypothesis: str, scope: str, models: list[str], verbs: tuple[str, str]
) -> str:
    """One clause per conclusion, naming the models that share it."""
    sharing = defaultdict(list)
    for model in models:
        tests = {
            _in_text(metric.label): results.contrast(hypothesis, scope, metric, model)
            for metric in results.headline_metrics
        }
        sharing[_conclusion(tests, verbs)].append(name_of(model))
    if len(sharing) == 1 and len(models) > 1:
        return f"Against the human ({hypothesis}), every model {next(iter(sharing))}."
    clauses = [
        f"{'each of ' if names[1:] else ''}{_listed(names)} {conclusion}"
        for conclusion, names in sharing.items()
    ]
    return f"Against the human ({hypothesis}), {'; '.join(clauses)}."


def _conclusion(tests: Mapping[str, pd.Series], verbs: tuple[str, str]) -> str:
    if all(pd.isna(test["p"]) for test in tests.values()):
        return f"cannot be tested ({next(iter(tests.values()))['not_testable']})"
    found = defaultdict(list)
    for label, test in tests.items():
        if test["finding"] in ("robust", "borderline"):
            qualifier = " (borderline)" if test["finding"] == "borderline" else ""
            found[verbs[0] if test["effect_size"] > 0 else verbs[1]].append(label + qualifier)
    clauses = [f"{verb} {_listed(labels)}" for verb, labels in found.items()]
    return ", but ".join(clauses) or "shows no significant difference"


def _omnibus_verdict(test: pd.Series, results: Results) -> str:
    if pd.isna(test["p"]):
        return f"cannot be tested for {{}} ({test['not_testable']})"
    return "is significant for {}" if test["p"] < results.alpha else "is not significant for {}"


def _grouped(subject: str, verdicts: Mapping[str, str]) -> str:
    sharing = defaultdict(list)
    for name, verdict in verdicts.items():
        sharing[verdict].append(name)
    clauses = [verdict.format(_listed(names)) for verdict, names in sharing.items()]
    return f"{subject} {'; it '.join(clauses)}."


def _in_text(label: str) -> str:
    return label if label[:2].isupper() else label[0].lower() + label[1:]


def _listed(items: Iterable[str]) -> str:
    *most, last = items
    return f"{', '.join(most)} and {last}" if most else last
