"""The tables of build-verify pairs."""

from typing import NamedTuple

from agentdebt.code.pairs.states import STATES
from agentdebt.core.tables.columns import KAPPA, interval
from agentdebt.core.tables.table import Table, flag, integer, number, text, texts
from agentdebt.field.tables import ANSWER, ANSWERS, PULL_REQUEST

RULE, JUDGE = "rule", "judge"
ALL = "(all)"
# The bands of size, each with its most changed lines.
BANDS = {"XS": 50, "S": 200, "M": 1000, "L": 5000, "XL": float("inf")}
SMALL = 30


class PairKind(NamedTuple):
    label: str
    build: str
    verify: str


PAIRS = {
    "requirement": PairKind(
        "Requirement and acceptance",
        "a need is stated",
        "it was validated as a user would, or signed off",
    ),
    "system": PairKind(
        "System design and system test",
        "behaviour changes from end to end, in deployment, or across many parts",
        "an end-to-end or smoke test exercises the system",
    ),
    "architecture": PairKind(
        "Architecture and integration",
        "an interface or a boundary between parts changes",
        "an integration or contract test exercises it",
    ),
    "module": PairKind(
        "Module design and unit test", "a module's logic changes", "a unit test covers that module"
    ),
}
JUDGED = "requirement", "system", "architecture"
ESTIMATES = {
    "crude": "Crude",
    "standardised": "Standardised: issue, tests and size",
    "without_tests": "Standardised: issue and size",
    "same_band": "Partners of one band",
    "other_band": "Partners of two bands",
    **{band: f"Size {band}" for band in BANDS},
}

_PAIR = {"pair": text("`requirement`, `system`, `architecture` or `module`.")}
_VARIANT = {"variant": text("`rule`: all four by rule. `judge`: the first three by the model.")}
_DECISION = {
    "state": text(", ".join(f"`{state}`" for state in STATES) + "; or missing."),
    "missing": text("Why it has no state."),
    "evidence": texts("For each half that is present: a path, a signal or a quote."),
}
_JUDGING = {
    "truncated": flag("Whether the judge saw only a part of the pull request."),
    "overruled": flag("Whether a signal stood against the judge."),
}
_SIGNALS = {
    "test_updated": flag("Of a matched module: whether its test is in the diff (score 9, else 6)."),
    "linked_issue": flag("Whether it says that it closes, fixes or resolves an issue."),
    "ships_test": flag("Whether it adds a line to a test."),
    "approved": flag("Whether a person approved it; missing without reviews to read."),
    "ci": text("Of its head: `pass`, `fail`, `pending` or `none`; missing without the API."),
}
_RESAMPLED = ", by a bootstrap of repositories"
_SMALL = {"small": flag(f"Whether a side has fewer than {SMALL}, and is not to be interpreted.")}

RULED_PART = Table(
    "field/parts/{part}/pairs.parquet",
    "pull request of one job's repositories, and pair, by rule",
    key=PULL_REQUEST | _PAIR,
    values=_DECISION | _SIGNALS,
    recomputed=False,
)

VERDICTS = Table(
    "field/verdicts.parquet",
    "judged pull request, pair and repetition",
    key=PULL_REQUEST | _PAIR | {"repetition": integer("From 1. Only the first is analysed.")},
    values=_DECISION | _JUDGING,
    written="field.judge",
    recomputed=False,
)

DECIDED = Table(
    "field/pairs.parquet",
    "pull request and pair",
    key=PULL_REQUEST | _PAIR,
    values={
        "cohort": text("As in `field/pull_requests.parquet`."),
        "match_id": integer("Shared with the pull request that it is matched with."),
        "band": text("Up to 50, 200, 1,000 and 5,000 changed lines, and more: `XS` to `XL`."),
        "decided_by": text("`rule` or `judge`."),
        **_DECISION,
        "rule_state": text("Its state in the variant `rule`."),
        **_JUDGING,
        **_SIGNALS,
    },
)

DISTRIBUTIONS = Table(
    "field/pair_states.csv",
    "variant, pair, sample, cohort and band of size",
    key=_VARIANT
    | _PAIR
    | {"sample": text("`all`; or `partners`, those whose matched partner has a state too.")}
    | {"cohort": text("An agent, `mixed`, `(agents)`, `human` or `unlabelled`.")}
    | {"band": text("`XS` to `XL`, or `(all)`.")},
    values={
        "n": integer("The pull requests that have a state."),
        "without_state": integer("Those that have none."),
        **{state: integer(f"Those that are {state.replace('_', ' ')}.") for state in STATES},
        "matched_rate": number("The share that are matched, of those to which the pair applies."),
        "build_only_rate": number("The share of those that are build-only."),
        "truncated": integer("Those that the judge saw only in part."),
        "overruled": integer("Those in which a signal stood against it."),
        "small": flag(f"Whether the pair applies to fewer than {SMALL}."),
    },
)

PAIR_ANSWERS = Table(
    "field/pair_answers.csv",
    "variant, pair and agent, with its answer on the rate of `matched` where the pair applies",
    key=_VARIANT | _PAIR | {"cohort": ANSWERS.key["cohort"]},
    values=ANSWER,
)

GAPS = Table(
    "field/pair_gaps.csv",
    "variant, pair and estimate, among matched partners",
    key=_VARIANT | _PAIR | {"estimate": text(", ".join(f"`{e}`" for e in ESTIMATES) + ".")},
    values={
        "n": integer("The agents' pull requests to which the pair applies."),
        "n_against": integer("Their partners to which it applies."),
        "dropped": integer("Those of both sides left out besides, in strata of only one side."),
        "repositories": integer("The repositories of those that count."),
        "rate": number("The agents' matched rate."),
        "rate_against": number("Their partners' matched rate."),
        "gap": number("The first minus the second."),
        **interval("gap", _RESAMPLED),
        **_SMALL,
    },
)

PAIR_TESTS = Table(
    "field/pair_tests.csv",
    "variant, pair and test, among matched partners",
    key=_VARIANT | _PAIR | {"test": text("`sign`, of matched; or `logistic`, of build-only.")},
    values={
        "n": integer("Discordant couples; or the pull requests in the model."),
        "higher": integer("Couples in which only the agent's is matched."),
        "lower": integer("Those in which only its partner is."),
        "p": number("The exact two-sided p-value."),
        "p_bh": number("`p` after Benjamini-Hochberg, over the four pairs."),
        "effect_size": number("The agents' odds ratio of build-only, within repositories."),
        **interval("effect"),
        "not_testable": text("Why there is no test, if so."),
    },
)

RANKS = Table(
    "field/pair_ranks.csv",
    "variant and pair, over all the agents' pull requests",
    key=_VARIANT | _PAIR,
    values={
        "n": integer("Those to which the pair applies."),
        "rate": number("The share that are build-only."),
        **interval("rate", _RESAMPLED),
        "rank": integer("1 for the highest rate. Equal rates share a rank."),
        "rank_held": number("The share of bootstrap samples in which it keeps that rank."),
        "order_held": number("The share in which all pairs do."),
        "small": flag(f"Whether the pair applies to fewer than {SMALL}."),
    },
)

STABILITY = Table(
    "field/pair_stability.csv",
    "judged pair",
    key=_PAIR,
    values={
        "n": integer("The pull requests with a state in every repetition."),
        "repetitions": integer("How often each was judged."),
        "changed": number("The share whose state is not the same each time; missing for one."),
        "as_by_rule": number("The share whose first state is that of the variant `rule`."),
    },
)

PAIR_LABELS = Table(
    "field/pair_labels.parquet",
    "pull request of the calibration sample, pair and rater",
    key=PULL_REQUEST
    | _PAIR
    | {"rater": text("`rater-1` and so on, by their order in the study file; or `adjudication`.")},
    values={"case": text("Its id on the sheets."), "label": text("A state; missing if unrated.")},
    written="field.calibration",
    recomputed=False,
)

CALIBRATION = Table(
    "field/pair_calibration.csv",
    "two sources of labels, and pair",
    key={
        "rater": text("A variant, or a rater."),
        "against": text("A rater; or `consensus`, their common or adjudicated label."),
        "pair": text("A pair, or `(all)`."),
    },
    values={
        "n": integer("The cases that both have labelled."),
        **KAPPA,
        "awarded": integer("Cases that only the first calls matched."),
        "withheld": integer("Those that only the second does."),
        "drift": number("The gap between agents and partners by the first, minus by the second."),
    },
)

CRITERIA = Table(
    "field/pair_criteria.csv",
    "variant and criterion of calibration. A variant is calibrated if it passes all",
    key=_VARIANT | {"criterion": text("As the manual of the pairs lists them.")},
    values={
        "value": number("What was found; missing without labels."),
        "required": text("What passes."),
        "passed": flag("Whether the value passes."),
    },
)
