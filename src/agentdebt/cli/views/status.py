"""The output of `status`: a study's attempts by model and outcome, and what it has spent."""

from collections import Counter
from collections.abc import Iterator, Mapping

from agentdebt.cli.results import NoTasksError, chains_of, current_plan, patch_statuses
from agentdebt.cli.views.parts import amount, budget_left, print_table, warn_of_paying_again
from agentdebt.core.ledger.spending import Spending
from agentdebt.replay.attempts.progress import (
    FinishedAttempt,
    Progress,
    paid,
    progress_by_model,
    total_cost,
)
from agentdebt.replay.attempts.setup import Setup
from agentdebt.replay.authors import chained_name
from agentdebt.study.schema import Study


def print_status(study: Study) -> None:
    """Print the progress of the study's attempts, and what its ledger has paid."""
    if not study.live:
        print("The study has no live model, and so no attempts to follow.")
        if (study.field and study.field.judge) or (study.review and study.review.models):
            print(budget_left(study.budget, Spending(study.ledger).total()))
        return
    setup = Setup.of(study)
    try:
        with current_plan(study, setup) as plan:
            chains = chains_of(study, plan)
            chained = chains.progress() if chains else {}
            _print_progress(progress_by_model(setup, plan.attempts), chained)
            if not chains:
                print("The chains are not shown, since no `run` or `plan` has found their steps.")
            warn_of_paying_again(plan, chains.paid_again() if chains else None)
    except NoTasksError as reason:
        print(f"No progress to show: {reason}.")
    _print_spending(setup)


def _print_progress(independent: Mapping[str, Progress], chained: Mapping[str, Progress]) -> None:
    progress = {**independent, **{chained_name(name): own for name, own in chained.items()}}
    counts = [(name, len(p.finished), p.planned, p.unfinished) for name, p in progress.items()]
    print_table(["model"], ["finished", "planned", "unfinished"], counts)
    rows = [row for name, own in independent.items() for row in _by_outcome(name, own.finished)]
    rows += (row for name, own in chained.items() for row in _by_outcome(name, own.finished, True))
    if rows:
        numbers = ["attempts", "tokens", "cost", "empty", "broken", "unassessed"]
        print_table(["model", "outcome"], numbers, rows)
    if estimated := sum(a.usage.estimated for own in progress.values() for a in own.finished):
        print(f"Attempts whose tokens are estimates, since the endpoint gave none: {estimated:,}.")
    print("The tasks are those that the last `run` or `plan` found.")


def _by_outcome(
    model: str, finished: list[FinishedAttempt], chained: bool = False
) -> Iterator[tuple[object, ...]]:
    projects, name = {own.project for own in finished}, chained_name(model) if chained else model
    statuses = {project: patch_statuses(project, model, chained) for project in projects}
    for outcome in sorted({attempt.outcome for attempt in finished}):
        attempts = [attempt for attempt in finished if attempt.outcome == outcome]
        tokens = sum(attempt.usage.tokens for attempt in paid(attempts))
        cost = total_cost(attempt.cost for attempt in paid(attempts))
        patches = Counter(statuses[attempt.project].get(attempt.key) for attempt in attempts)
        unassessed = patches[None]
        faults = (patches[s] if unassessed < len(attempts) else "-" for s in ("empty", "broken"))
        yield name, outcome, len(attempts), tokens, amount(cost), *faults, unassessed


def _print_spending(setup: Setup) -> None:
    spent = Spending(setup.ledger).total()
    if spent.requests:
        # The ledger's total does not record which of its tokens had a price.
        cost = f"{amount(spent.cost)} for those that had prices"
        if spent.tokens and not spent.cost:
            cost = "none of them at a price"
        print(
            f"Spent through {setup.ledger}, failed tries and other settings included: "
            f"{spent.requests:,} requests, {spent.tokens:,} tokens, {cost}."
        )
    else:
        print(f"Nothing has been spent through {setup.ledger}.")
    print(budget_left(setup.budget, spent))
