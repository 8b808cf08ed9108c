"""The command `status`, which shows how far a study's attempts have come."""

from agentdebt.cli.arguments import Overrides, StudyFile, read_study
from agentdebt.core.runtime.user_messages import exit_on_user_error


def status(study: StudyFile, config: Overrides = None) -> None:
    """Show progress and cost by model and outcome. Changes nothing, and works during a run."""
    with exit_on_user_error():
        loaded = read_study(study, config)
        from agentdebt.cli.views.status import print_status

        print_status(loaded)
