"""The most that is read of a file or a change, in bytes."""

from agentdebt.core.runtime.user_messages import UserError

MB = 1_000_000
# Dense generated code takes up to 700 times its size to measure, and PMD's heap is 900 MB.
LARGEST_SOURCE = 2 * MB
LARGEST_PATCH = 50 * MB  # for git to apply. It may hold an agent's build output.
LARGEST_CHANGE = 20 * MB  # to hold in memory: a diff, or source files before and after
TOO_LARGE = "too_large"


class TooLargeError(UserError):
    def __init__(self) -> None:
        super().__init__(f"this diff is over {LARGEST_CHANGE // MB} MB; take a part of it")
