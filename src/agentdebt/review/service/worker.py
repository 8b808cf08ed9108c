"""Working off the queue: reviewing a pull request, and indexing its comments once it is merged."""

import logging
import time
from pathlib import Path

from agentdebt.core.git.diffs import FileDiff, lines_of
from agentdebt.core.io.github_api import GitHubApi
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.review.audience import Audience, Destination
from agentdebt.review.github_threads import of_comment
from agentdebt.review.merged_comments import Merged
from agentdebt.review.reviewer import Reviewer
from agentdebt.review.service.queue import REVIEW, TRIES, Job, Queue
from agentdebt.review.service.wording import payload

_IDLE_SECONDS = 0.5
# GitHub ends a request after ten. Until then, a review that was sent may yet appear.
_SETTLING_SECONDS = 12

_log = logging.getLogger(__name__)


class Worker:
    def __init__(self, queue: Queue, reviewer: Reviewer, github: GitHubApi, ledger: Path) -> None:
        self._queue, self._reviewer, self._github, self._ledger = queue, reviewer, github, ledger

    def run(self, kind: str) -> None:
        """Work off jobs of one kind forever. It is safe to kill the thread at any point."""
        while True:
            try:
                if self.step(kind):
                    continue
            except UserError as error:  # of the queue itself
                _log.error("%s", error)
                time.sleep(_SETTLING_SECONDS)
            time.sleep(_IDLE_SECONDS)

    def step(self, kind: str) -> bool:
        """Do the next job, and return False if none is due."""
        if not (job := self._queue.take(kind)):
            return False
        name = f"{job.repository}#{job.number}"
        try:
            if job.tries > TRIES:
                raise UserError("the server stopped during its last try")
            _log.info("%s: %s", name, self._review(job) if kind == REVIEW else self._index(job))
        except Exception as error:  # One pull request must not end the service.
            is_bug = not isinstance(error, UserError)
            _log.error("%s: %s; %s", name, error, self._queue.retry(job), exc_info=is_bug)
        return True

    def _review(self, job: Job) -> str:
        github, url = self._github, self._url(job)
        if any(job.mark in (own.get("body") or "") for own in github.every(f"{url}/reviews")):
            self._queue.close(job, is_done=True)
            return "its review had arrived"
        pull = github.record(url)
        if pull["state"] != "open":
            self._queue.close(job, is_done=False)
            return "it was closed meanwhile"
        files, head = github.every(f"{url}/files"), pull["head"]["sha"]
        if github.record(url)["head"]["sha"] != head:
            raise UserError("it changed while its files were read")
        diffs = (
            FileDiff(own["filename"], [], lines_of(f"{own['patch']}\n".encode(errors="replace")))
            for own in files
            if own.get("patch")
        )
        audience = Audience(Destination({job.repository}), self._reviewer.declared, github)
        review = self._reviewer.review(diffs, audience)
        if (failures := {own.failure for own in review.findings}) and None not in failures:
            problem = f"the model gave no usable answer ({', '.join(sorted(map(str, failures)))})"
            if "timed_out" in failures:
                raise UserError(problem)
            self._queue.close(job, is_done=False)  # Another try would pay for the same.
            return f"{problem}; mend its settings, and redeliver the event"
        unread = sum(bool(own.get("changes")) and not own.get("patch") for own in files)
        self._queue.hold(job, _SETTLING_SECONDS)
        github.post_once(f"{url}/reviews", payload(review, job.mark, unread) | {"commit_id": head})
        self._queue.close(job, is_done=True)
        return f"reviewed. {review.summary} {audience.advice}".rstrip()

    def _index(self, job: Job) -> str:
        merged = Merged(self._ledger, self._github.address, job.repository)
        comments = self._github.every(f"{self._url(job)}/comments")
        merged.add(job.number, list(map(of_comment, comments)))
        count = self._reviewer.learn(merged.of(job.number))
        self._queue.close(job, is_done=True)
        return f"comments indexed: {count}"

    def _url(self, job: Job) -> str:
        return f"{self._github.address}/repos/{job.repository}/pulls/{job.number}"
