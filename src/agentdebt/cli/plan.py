"""The command `plan`, which estimates what a run would cost and could decide before it starts."""

import math
from pathlib import Path
from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, StudyFile, read_study
from agentdebt.cli.workflow import build
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.field.config import Judge
from agentdebt.review.config import ReviewStudy

_ASSUMED = "Assumed for each attempt, until its model has finished enough"
_ONCE_MORE = "A malformed answer takes one request more."
_EXPECTED = "Assumed for what the study could decide"


def plan(
    study: StudyFile,
    jobs: Annotated[int, typer.Option(min=1, help="Attempts that would run at a time.")] = 1,
    config: Overrides = None,
    input_tokens: Annotated[int, typer.Option(min=0, rich_help_panel=_ASSUMED)] = 500_000,
    output_tokens: Annotated[int, typer.Option(min=0, rich_help_panel=_ASSUMED)] = 10_000,
    minutes: Annotated[float, typer.Option(min=0, rich_help_panel=_ASSUMED)] = 5,
    megabytes: Annotated[float, typer.Option(min=0, rich_help_panel=_ASSUMED)] = 1,
    passing: Annotated[
        float, typer.Option(help="The share of patches that pass.", rich_help_panel=_EXPECTED)
    ] = 0.5,
    spread: Annotated[
        float,
        typer.Option(
            help="How much the differences vary, in typical fixes.", rich_help_panel=_EXPECTED
        ),
    ] = 2,
) -> None:
    """Find the tasks, and estimate a run's cost and what it could decide. Contacts no model."""
    from agentdebt.cli.results import (
        human_patches_file,
        human_verdicts_file,
        snapshots_folder,
        steps_file,
        tasks_file,
        tasks_of,
    )
    from agentdebt.cli.views.outlook import print_outlook
    from agentdebt.cli.views.plan import print_attempts, print_deciding_tests, print_tasks
    from agentdebt.core.llm.reply import TokenUsage
    from agentdebt.replay.attempts.estimate import TypicalAttempt
    from agentdebt.replay.attempts.snapshot import LISTING
    from agentdebt.replay.tasks.tasks import eligible

    with exit_on_user_error():
        if not math.isfinite(minutes + megabytes):
            raise UserError("--minutes and --megabytes take a number, such as 2.5")
        if not 0.001 <= passing <= 1:
            raise UserError("--passing takes a share from 0.001 to 1, such as 0.5")
        if not 0.01 <= spread <= 100:
            raise UserError("--spread takes a number from 0.01 to 100, such as 2")
        loaded = read_study(study, config)
        if judge := loaded.field and loaded.field.judge:
            _plan_judging(study, judge, config)
        if reviewing := loaded.review and loaded.review.models:
            _plan_reviewing(study, loaded.review, config)
        if not loaded.projects:
            print("The study has no projects, and so no tasks or attempts.")
            return
        targets = [tasks_file(project) for project in loaded.projects]
        targets += [snapshots_folder(name) / LISTING for name in loaded.projects if loaded.live]
        targets += [steps_file(name) for name in loaded.projects if loaded.chained]
        build(study, targets, config)
        print_tasks(loaded)
        if not any(eligible(tasks_of(project)) for project in loaded.projects):
            print("No issue becomes a task, so a run would compare nothing.")
            return
        if loaded.live:
            usage = TokenUsage(input_tokens, 0, output_tokens)
            assumed = TypicalAttempt(usage, minutes * 60, megabytes)
            print_attempts(loaded, assumed, jobs)
        elif not (judge or reviewing):
            print("The study has no live model, so a run pays for nothing.")
        # Last, so that the estimate does not wait for the builds.
        fixes = [human_patches_file(project) for project in loaded.projects]
        if tested := loaded.verify in ("suite", "tests"):
            print("\nTesting the human's fixes. `--config verify=false` skips this.", flush=True)
            fixes += [human_verdicts_file(project) for project in loaded.projects]
        build(study, fixes, config)
        if tested:
            print_deciding_tests(loaded)
        print_outlook(loaded, tested, passing, spread)


def _plan_judging(study: Path, judge: Judge, config: list[str] | None) -> None:
    from agentdebt.field.pairs.judging import pulls_to_judge
    from agentdebt.field.tables import PULL_REQUESTS

    build(study, [table := Path("results", PULL_REQUESTS.path)], config)
    requests = judge.repetitions * len(pulls_to_judge(PULL_REQUESTS.rows(table), judge.sample))
    print(
        f"The judge takes up to {requests:,} requests in all, each with up to "
        f"{judge.characters:,} characters of a diff. Those in the ledger are not made again. "
        f"{_ONCE_MORE}"
    )


def _plan_reviewing(study: Path, review: ReviewStudy, config: list[str] | None) -> None:
    from agentdebt.review.tables import CASES

    build(study, [table := Path("results", CASES.path)], config)
    cases = len(CASES.frame(table, ["id"]))
    print(f"Review tests {cases:,} comments. Requests that are in the ledger are not made again.")
    print(_ONCE_MORE)
    for name, model in review.asked.items():
        requests = cases * len(review.ks) * (len(review.models) if model is review.judge else 1)
        print(
            f"review.{name}: up to {requests:,} requests, of up to {model.context:,} tokens each."
        )
