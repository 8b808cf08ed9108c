"""The command `identify`, which says whether a model is the agent that made earlier attempts."""

from typing import Annotated

import typer

from agentdebt.cli.arguments import Overrides, StudyFile, read_study
from agentdebt.core.runtime.user_messages import UserError, exit_on_user_error
from agentdebt.replay.authors import split_repetition


def identify(
    study: StudyFile,
    model: Annotated[str, typer.Argument(help="A live model's name.")],
    answer: Annotated[str, typer.Argument(help="`same`, `new`, or the number of an agent.")],
    config: Overrides = None,
) -> None:
    """Declare a changed model to be the same agent, which keeps its attempts, or a new one."""
    from agentdebt.replay.attempts.setup import Setup

    with exit_on_user_error():
        loaded, name = read_study(study, config), split_repetition(model)[0]
        if name not in loaded.live:
            raise UserError(f"`{name}` is not among the live models: {', '.join(loaded.live)}")
        try:
            number = Setup.of(loaded).answer(name, answer.lower())
        except OSError as error:
            raise UserError(f"{error}; make room or get permission, and answer again") from None
    print(f"`{name}` is agent {number}. `agentdebt plan` shows the attempts that it has to make.")
