"""The output of `plan`: a study's tasks and their tests, and the estimate for its attempts."""

from collections import Counter

from agentdebt.cli.results import human_verdicts_file, snapshots_folder, tasks_of
from agentdebt.cli.views.parts import amount, budget_left, print_table, warn_of_paying_again
from agentdebt.core.ledger.spending import Spending, Spent
from agentdebt.core.llm.config import Budget
from agentdebt.core.tables.columns import NOT_SAMPLED
from agentdebt.replay.attempts.config import LiveModel
from agentdebt.replay.attempts.estimate import (
    ENOUGH,
    CostEstimate,
    TypicalAttempt,
    estimate,
    together,
    typical_attempts,
)
from agentdebt.replay.attempts.plan import Plan
from agentdebt.replay.attempts.progress import progress_by_model
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.authors import chained_name, split_repetition
from agentdebt.replay.chains.plan import ChainPlan
from agentdebt.replay.tables.verification import HUMAN_VERIFIED
from agentdebt.replay.tasks.releases import AFTER_CUTOFF
from agentdebt.replay.tasks.tasks import eligible
from agentdebt.replay.verification.verdicts import COMPILES, PASSES
from agentdebt.study.schema import Study

_LONGEST_CAUSE = 200


def print_tasks(study: Study) -> None:
    """Print each project's numbers of issues and tasks, and why the others are not eligible."""
    rows = []
    reasons: Counter[str] = Counter()
    for project in study.projects:
        issues = tasks_of(project)
        tasks = len(eligible(issues))
        undrawn = sum(issue["excluded"] == NOT_SAMPLED for issue in issues)
        rows.append((project, len(issues), tasks + undrawn, tasks))
        reasons.update(i["excluded"] for i in issues if i["excluded"] not in (None, NOT_SAMPLED))
    print_table(["project"], ["issues", "eligible", "tasks"], rows)
    if reasons:
        counts = ", ".join(f"{count:,} {reason}" for reason, count in reasons.most_common())
        print(f"Not eligible: {counts}.")
        if reasons[AFTER_CUTOFF]:
            print(f"Fixes from {study.cutoff} on are left out. `cutoff: null` keeps them.")
        print()


def print_deciding_tests(study: Study) -> None:
    """Print how many of each project's tasks have a test that tells the fix from the base."""
    rows, causes = [], []
    for project in study.projects:
        fixes = HUMAN_VERIFIED.rows(human_verdicts_file(project))
        verdicts = Counter(fix["verdict"] for fix in fixes)
        unjudged = [fix for fix in fixes if fix["verdict"] not in (PASSES, COMPILES)]
        rows.append((project, len(fixes), verdicts[PASSES], verdicts[COMPILES], len(unjudged)))
        for fix in unjudged[:1]:
            # A build's words, which must not steer the terminal.
            why = "".join(filter(str.isprintable, " ".join((fix["detail"] or "").split())))
            causes.append(f"{project}: {fix['issue']} is not judged: {why[:_LONGEST_CAUSE]}")
    print_table(["project"], ["tasks", "with a deciding test", "without", "not judged"], rows)
    ending = ", or by imported results." if study.tested else "."
    rule = f"A patch can be shown to pass only in a task with a deciding test{ending}"
    print(*causes, rule, sep="\n")
    if not all(deciding for _, _, deciding, *_ in rows) and not study.tested:
        print("For a project with none, give a `build.command`, or the models' `test_results`.")


def print_attempts(study: Study, assumed: TypicalAttempt, jobs: int) -> None:
    """Print what the remaining attempts would take, and whether the budget covers them."""
    setup = Setup.of(study)
    plan = Plan(setup, {project: snapshots_folder(project) for project in study.projects})
    progress = progress_by_model(setup, plan.attempts)
    typical = typical_attempts(setup, progress, assumed)
    chains = ChainPlan(plan, study.roles, remember=True)
    parts = [(name, name, own) for name, own in progress.items()]
    parts += [(chained_name(name), name, own) for name, own in chains.progress().items()]
    rows, estimates, unfinished = [], [], dict[str, TypicalAttempt]()
    for label, name, own in parts:
        model = split_repetition(name)[0]
        estimates.append(rest := estimate(own, typical[model], setup.live[name]))
        cells = _cells(rest, jobs, setup.live[name].is_a_script)
        rows.append((label, len(own.finished), own.left, *cells))
        unfinished |= {model: typical[model]} if rest.attempts else {}
    total = together(estimates)
    only_scripts = all(model.is_a_script for model in setup.live.values())
    if len(rows) > 1:
        counts = sum(row[1] for row in rows), sum(row[2] for row in rows)
        rows.append(("(all)", *counts, *_cells(total, jobs, only_scripts)))
    print_table(["model"], ["finished", "to run", "tokens", "cost", "hours", "MB"], rows)

    if total.attempts:
        print(f"These are estimates for the attempts to run, {jobs} at a time (--jobs).")
    else:
        print("No attempt is left to run.")
    if total.serial_seconds:
        print(
            "A chain's number is an upper bound: a step that starts from the task's own base "
            "reuses the independent attempt."
        )
    for model, each in unfinished.items():
        print(f"{model}: {_basis(each, setup.live[model])}")
    if not only_scripts:
        spent = Spending(setup.ledger).total()
        print(budget_left(setup.budget, spent) + _budget_outlook(setup.budget, spent, total))
    warn_of_paying_again(plan, chains.paid_again())


def _cells(rest: CostEstimate, jobs: int, is_a_script: bool) -> tuple[int | str, str, str, str]:
    tokens, cost = ("none", "free") if is_a_script else (rest.tokens, amount(rest.cost))
    return tokens, cost, amount(rest.hours(jobs)), amount(rest.megabytes)


def _basis(each: TypicalAttempt, model: LiveModel) -> str:
    """Describe the typical attempt on which a model's estimate rests."""
    usage = each.usage
    source = (
        f"from the mean of its {each.mean_of} finished attempts"
        if each.mean_of
        else f"assumed, until it has finished {ENOUGH} attempts (see --help)"
    )
    taken = f"{amount(each.seconds / 60)} minutes and {amount(each.megabytes)} MB each"
    if model.is_a_script:
        return f"{source}: {taken}. It asks no model, so it costs nothing."
    unpriced = "" if model.prices else " It has no `prices`."
    written = f", {usage.written:,} written to the cache" if usage.written else ""
    doubt = "; the endpoint did not count all of these tokens" if usage.estimated else ""
    return (
        f"{source}: {usage.input:,} input tokens ({usage.cached:,} cached{written}), "
        f"{usage.output:,} output tokens, {taken}{doubt}.{unpriced}"
    )


def _budget_outlook(budget: Budget, spent: Spent, rest: CostEstimate) -> str:
    """Return a sentence on whether the rest of the budget covers the estimate."""
    if budget == Budget() or not rest.attempts:
        return ""
    short = []
    # A study with a budget in money has prices for every model.
    if budget.cost is not None and (over := spent.cost + (rest.cost or 0) - budget.cost) > 0:
        short.append(amount(over))
    if budget.tokens is not None and (over := spent.tokens + rest.tokens - budget.tokens) > 0:
        short.append(f"{over:,} tokens")
    if short:
        return f" That is {' and '.join(short)} short of the estimate, so a run would stop early."
    if spent.cost == budget.cost or spent.tokens == budget.tokens:
        return " So a run would stop at once."
    return " That covers the estimate."
