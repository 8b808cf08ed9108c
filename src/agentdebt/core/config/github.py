"""The types of the keys that name GitHub's API and a repository there."""

import re
from typing import Annotated

from pydantic import AfterValidator

from agentdebt.core.config.section import shown_as

GITHUB_API = "https://api.github.com"


def _check_repository(given: str) -> str:
    pattern = r"(?:https://github\.com/)?([\w-]+/[\w.-]*?[\w-])(?:\.git|/issues)?/?"
    if match := re.fullmatch(pattern, given, re.ASCII):
        return match[1]
    raise ValueError("write the repository as OWNER/NAME, such as google/gson")


GitHubName = Annotated[str, AfterValidator(_check_repository), shown_as("OWNER/NAME")]
