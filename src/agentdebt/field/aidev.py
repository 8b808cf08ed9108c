"""AIDev's tables, in an index from which a job reads one repository at a time."""

import pickle
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from agentdebt.core.config.section import NAME, DateOrder, is_address
from agentdebt.core.io.cells import whole
from agentdebt.core.io.dates import Dates, date_cell
from agentdebt.core.io.records import Record, field_name, read_records
from agentdebt.core.ledger.downloads import downloaded
from agentdebt.core.ledger.snapshots import latest_snapshot
from agentdebt.core.runtime.cache import check_database
from agentdebt.core.runtime.user_messages import UserError
from agentdebt.field.bots import is_bot
from agentdebt.field.config import HUMAN
from agentdebt.field.pull_request import Authored, FilePatch, PullRequest, SubmittedReview

# Each table with the columns that it must have. Only the first table is required.
TABLES = {
    "pull_request": ("id", "number", "agent", "repo_url", "created_at", "merged_at"),
    "human_pull_request": ("id", "number", "repo_url", "created_at", "merged_at"),
    "pr_reviews": ("id", "pr_id", "user", "state", "submitted_at"),
    "pr_commits": ("pr_id", "sha", "author", "message"),
    "pr_commit_details": ("pr_id", "sha", "filename", "additions", "deletions", "patch"),
}

_SUFFIXES = ".parquet", ".csv", ".tsv"
_DATES = "created_at", "merged_at", "submitted_at"
_CAP = 30  # Some releases of AIDev cut each of a pull request's lists off at this length.
_MOST_FILES = 300  # that GitHub lists of a commit in one answer
_REPOSITORY = re.compile(r"([\w-]+/[\w.-]*[\w-])/?$", re.ASCII)
_UPDATE = re.compile(r"Merge (?:branch|remote-tracking|pull request|commit|tag|main|master)\b")


def table_files(place: str, ledger: Path) -> dict[str, Path]:
    """Return the file of each AIDev table in a folder or at an address.

    Tables at an address are downloaded into the ledger, unless they are there already.
    """
    if is_address(place):
        snapshot, top = latest_snapshot(ledger, place), place.rstrip("/")
        return {name: downloaded(SecretStr(f"{top}/{name}.parquet"), snapshot) for name in TABLES}
    found = {file.name.lower(): file for file in Path(place).glob("*")}
    choices = {name: [found[name + s] for s in _SUFFIXES if name + s in found] for name in TABLES}
    if not choices["pull_request"]:
        raise UserError(
            f"{place} is not a folder with pull_request.parquet or pull_request.csv; "
            "set `field.aidev` to the folder of AIDev's tables"
        )
    return {name: files[0] for name, files in choices.items() if files}


def write_index(files: Mapping[str, Path], order: DateOrder | None, index: Path) -> None:
    """Write AIDev's tables to an SQLite index. A repeated row counts once."""
    with closing(sqlite3.connect(index)) as database, database:
        database.executescript("""
            PRAGMA journal_mode = OFF;
            CREATE TABLE pulls (repository, number, id, row, UNIQUE (repository, number));
            CREATE TABLE parts (id, kind, key, row, UNIQUE (id, kind, key));
            CREATE TABLE kinds (kind, capped);
        """)
        for table, file in files.items():
            rows, moment = _records(file, table), _date_reader(file, table, order)
            before = database.total_changes
            if table in _PARTS:
                parts = ((_whole(row, "pr_id"), table, *_PARTS[table](row, moment)) for row in rows)
                database.executemany("INSERT OR IGNORE INTO parts VALUES (?, ?, ?, ?)", parts)
            else:
                pulls = (_pull(row, moment, table == "pull_request") for row in rows)
                database.executemany("INSERT OR IGNORE INTO pulls VALUES (?, ?, ?, ?)", pulls)
            if database.total_changes == before:
                raise UserError(
                    f"{file} holds no rows, or only repeated ones; get it again, or remove it"
                )
        database.execute(
            "INSERT INTO kinds SELECT kind, max(n) = ? FROM "
            "(SELECT kind, count(*) AS n FROM parts GROUP BY id, kind) GROUP BY kind",
            [_CAP],
        )


class AidevIndex:
    """A reader of the index, to be closed after use.

    Repositories are named `owner/name`, in lower case.
    """

    def __init__(self, index: Path) -> None:
        check_database(index)
        self._database = sqlite3.connect(f"{index.absolute().as_uri()}?immutable=1", uri=True)
        self._capped = dict(self._database.execute("SELECT * FROM kinds"))

    def close(self) -> None:
        self._database.close()

    def repositories(self) -> list[str]:
        query = "SELECT DISTINCT repository FROM pulls ORDER BY repository"
        return [name for (name,) in self._database.execute(query)]

    def pull_requests(self, repository: str) -> list[PullRequest]:
        """Return a repository's pull requests, without their commits, reviews and files."""
        query = "SELECT row FROM pulls WHERE repository = ? ORDER BY number"
        return [pickle.loads(row) for (row,) in self._database.execute(query, [repository])]

    def completed(self, repository: str, pull: PullRequest) -> PullRequest:
        """Add a pull request's commits, reviews and files. AIDev has none for a human's."""
        if pull.listed_as == HUMAN:
            return pull
        parts = defaultdict(list)
        for kind, row in self._database.execute(
            "SELECT kind, parts.row FROM pulls JOIN parts USING (id) "
            "WHERE repository = ? AND number = ? ORDER BY parts.rowid",
            [repository, pull.number],
        ):
            parts[kind].append(pickle.loads(row))
        pull = replace(pull, commits=parts["pr_commits"])
        if "pr_reviews" in self._capped:
            reviews = parts["pr_reviews"]
            more = bool(self._capped["pr_reviews"]) and len(reviews) == _CAP
            pull = replace(pull, reviews=reviews, more_reviews=more)
        if "pr_commit_details" in self._capped:
            files = self._files(parts["pr_commit_details"])
            pull = replace(pull, files=files, files_from="aidev")
        return pull

    def _files(self, details: list[tuple[str, bool, FilePatch]]) -> list[FilePatch] | str:
        """Return the files of each commit in turn, or the reason that they are incomplete.

        Merges are left out, since they bring in other people's lines.
        """
        by_commit = defaultdict[str, list[FilePatch]](list)
        for commit, is_update, file in details:
            by_commit[commit] += [file] if file.path and not is_update else []
        # Where `pr_commits` is absent, nothing shows that the cap was lifted.
        is_cut = len(by_commit) == _CAP and self._capped.get("pr_commits", True)
        if is_cut or _MOST_FILES in map(len, by_commit.values()):
            return "truncated_list"
        return list(chain(*by_commit.values())) if details else "missing_patch"


_Moment = Callable[[Record, str], datetime | None]


def _records(file: Path, table: str) -> Iterator[Record]:
    for record in read_records(file, TABLES[table]):
        if lacking := [name for name in TABLES[table] if name not in record.fields]:
            raise UserError(f"{file} has no column `{lacking[0]}`; give AIDev's table `{table}`")
        yield record


def _date_reader(file: Path, table: str, order: DateOrder | None) -> _Moment:
    def spellings() -> Iterator[str]:
        cells = (date_cell(row, name) for row in _records(file, table) for name in _DATES)
        return filter(None, cells)

    dates = Dates(order, spellings)

    def read(record: Record, name: str) -> datetime | None:
        spelling = date_cell(record, name)
        if spelling in (None, "NaT", "NA", "None", "NULL", "null"):
            return None
        # An unreadable date, taken as missing, would make a merge pass for a rejection.
        if moment := dates.read(record, name, [name]):
            return moment
        raise record.error(f"`{name}` is not a date; write it like 2025-06-30T23:59:00Z")

    return read


def _pull(record: Record, moment: _Moment, by_agent: bool) -> tuple[str, int, int, bytes]:
    agent = re.sub(r"\s+", "_", record.word("agent") or "") if by_agent else HUMAN
    if not re.fullmatch(NAME, agent):
        raise record.error("`agent` is not a valid name; write it like Claude_Code")
    if not (repository := _REPOSITORY.search((record.word("repo_url") or "")[-200:])):
        raise record.error("`repo_url` does not end with OWNER/NAME; correct it")
    if not (created := moment(record, "created_at")):
        raise record.error("`created_at` is empty; fill it in")
    number = _whole(record, "number")
    pull = PullRequest(
        number,
        title=record.text("title") or "",
        body=record.text("body") or "",
        user=record.word("user"),
        listed_as=agent,
        created=created,
        merged=moment(record, "merged_at"),
    )
    return repository[1].lower(), number, _whole(record, "id"), pickle.dumps(pull)


def _review(record: Record, moment: _Moment) -> tuple[Any, bytes]:
    user, kind = record.word("user"), record.word("user_type")
    by_human = (kind.lower() == "user" if kind else bool(user)) and not is_bot(user or "")
    state = field_name(record.word("state") or "").upper()
    number, submitted = _whole(record, "id"), moment(record, "submitted_at")
    return number, pickle.dumps(SubmittedReview(by_human, state, submitted))


def _commit(record: Record, _: _Moment) -> tuple[Any, bytes]:
    commit = Authored(record.word("author") or "", record.text("message") or "")
    return record.word("sha"), pickle.dumps(commit)


def _detail(record: Record, _: _Moment) -> tuple[Any, bytes]:
    """Encode one changed file of a commit. An empty commit has a row without a file."""
    commit, path = record.word("sha"), record.text("filename") or ""
    counts = (_whole(record, name) if path else 0 for name in ("additions", "deletions"))
    file = FilePatch(path, next(counts), next(counts), record.text("patch"))
    is_update = bool(_UPDATE.match(record.text("message") or ""))
    return f"{commit} {path}", pickle.dumps((commit, is_update, file))


_PARTS = {"pr_reviews": _review, "pr_commits": _commit, "pr_commit_details": _detail}


def _whole(record: Record, name: str) -> int:
    if (number := whole(record, name)) is None:
        raise record.error(f"`{name}` is empty; fill it in, or take the original file")
    return number
