"""Keys and tokens, which a study file names only by their environment variables."""

import os
import re

from agentdebt.core.runtime.user_messages import UserError


def credential(variable: str, what: str) -> str:
    """Return the secret in an environment variable. `what` names it in an error.

    It is checked to be valid in an HTTP header, so that no library's error will quote it.
    """
    secret = os.environ.get(variable, "").strip()
    if not secret:
        raise UserError(f"{variable} is not set; put {what} into that environment variable")
    if not re.fullmatch(r"[!-~]+", secret):
        raise UserError(f"{variable} holds spaces or odd characters; copy {what} again")
    return secret
