"""Starting the webhook and its workers."""

import hashlib
import logging
import os
import socket
import threading
from pathlib import Path

from aiohttp import web
from filelock import FileLock, Timeout

from agentdebt.core.io.github_api import GitHubApi, find_token
from agentdebt.core.llm.client import api_key
from agentdebt.core.llm.config import Budget
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.config import ReviewStudy
from agentdebt.review.reviewer import Reviewer
from agentdebt.review.service.queue import INDEX, REVIEW, Queue
from agentdebt.review.service.webhook import application
from agentdebt.review.service.worker import Worker

_log = logging.getLogger(__name__)


def credentials(settings: ReviewStudy) -> bytes:
    """Return the webhook's secret, after checking the settings and keys that each review needs."""
    if not settings.served:
        raise UserError("say which repositories to review, with `review.webhook.repositories`")
    if not (secret := os.environ.get(settings.webhook.secret_env, "").strip()):
        raise UserError(f"set {settings.webhook.secret_env} to the webhook's secret")
    if not find_token(settings.api, settings.token_env):
        raise UserError(
            "posting takes a token; name its variable in `review.token_env`, or for github.com "
            "set GITHUB_TOKEN"
        )
    for name in settings.routes.values():
        api_key(settings.models[name].connection)
    return os.fsencode(secret)


def serve(settings: ReviewStudy, ledger: Path, budget: Budget, host: str, port: int) -> None:
    """Answer the webhook and work off its queue, until the process is stopped."""
    secret = credentials(settings)
    folder = ledger / "webhooks" / hashlib.sha256(settings.api.encode()).hexdigest()[:16]
    try:
        folder.mkdir(parents=True, exist_ok=True)
        alone = FileLock(folder / ".lock").acquire(timeout=0)
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except Timeout:
        raise UserError(f"another `agentdebt serve` uses {ledger}; stop it first") from None
    except OSError as error:
        raise UserError(f"{error}; check --host, --port and the study's `ledger`") from None
    with alone, listener:
        queue, reviewer = Queue(folder / "queue.sqlite"), Reviewer(settings, ledger, budget)
        for kind in (REVIEW, INDEX):
            github = GitHubApi(settings.api, settings.token_env)
            worker = Worker(queue, reviewer, github, ledger)
            threading.Thread(target=worker.run, args=[kind], daemon=True).start()
        _log.info("The queue is in %s", folder.absolute())
        _log.info("Listening at http://%s:%d/webhook", *listener.getsockname()[:2])
        app = application(queue, secret, settings.served)
        web.run_app(app, sock=listener, print=None, access_log=None)
