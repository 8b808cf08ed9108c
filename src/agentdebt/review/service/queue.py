"""The webhook's queue of jobs, in SQLite. It survives a kill, and accepts no job twice."""

import secrets
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from agentdebt.core.runtime.user_messages import UserError

FORMAT = 1
REVIEW, INDEX = "review", "index"
TRIES = 8

_FIRST_WAIT = 30  # seconds, which double
_SCHEMA = """
create table if not exists jobs (
    kind text, repository text, number integer, mark text,
    state text default 'open', tries integer default 0, due real default 0,
    primary key (kind, repository, number)
)"""
_ITS = "where kind = ? and repository = ? and number = ?"


class Job(NamedTuple):
    kind: str
    repository: str
    number: int
    mark: str  # random, so that nobody can pass off another review as this job's
    tries: int


class Queue:
    def __init__(self, file: Path) -> None:
        self._file = file
        if self._run("pragma user_version")[0][0] > FORMAT:
            raise UserError(f"{file} was written by a later agentdebt; upgrade this one")
        self._run(_SCHEMA)
        self._run(f"pragma user_version = {FORMAT}")

    def add(self, kind: str, repository: str, number: int) -> bool:
        """Queue a job, or return False if it is waiting or done. A dropped one starts anew."""
        added = self._run(
            "insert into jobs (kind, repository, number, mark) values (?, ?, ?, ?) "
            "on conflict do update set state = 'open', tries = 0 where state = 'dropped' "
            "returning 1",
            *(kind, repository, number, secrets.token_hex(16)),
        )
        return bool(added)

    def take(self, kind: str) -> Job | None:
        """Return the next job that is due, which stays open until it is closed.

        Its try is counted now, since the job may kill the process.
        """
        found = self._run(
            "update jobs set tries = tries + 1 where rowid = (select rowid from jobs "
            "where kind = ? and state = 'open' and due <= ? order by tries, rowid limit 1) "
            "returning kind, repository, number, mark, tries",
            *(kind, time.time()),
        )
        return Job(*found[0]) if found else None

    def hold(self, job: Job, seconds: float) -> None:
        """Keep a job from being taken for so many seconds."""
        self._run(f"update jobs set due = ? {_ITS}", time.time() + seconds, *job[:3])

    def close(self, job: Job, is_done: bool) -> None:
        self._run(f"update jobs set state = ? {_ITS}", "done" if is_done else "dropped", *job[:3])

    def retry(self, job: Job) -> str:
        """Schedule another try, or drop the job after the last, and return words that say which."""
        if job.tries >= TRIES:
            self.close(job, is_done=False)
            return "given up; redeliver its event to try again"
        self.hold(job, seconds := _FIRST_WAIT * 2 ** (job.tries - 1))
        return f"again in {seconds} s"

    def counts(self) -> dict[str, int]:
        found = self._run("select state, count(*) from jobs group by state")
        return dict.fromkeys(("open", "done", "dropped"), 0) | dict(found)

    def _run(self, statement: str, *values: object) -> list[Any]:
        """Run one statement on a connection of its own, since threads share the queue."""
        try:
            with closing(sqlite3.connect(self._file, timeout=5)) as database, database:
                return database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise UserError(f"{self._file} cannot be used ({error})") from None
