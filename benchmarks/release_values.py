"""Whether today's code gives a study the values that the first release gave it.

Rows are compared exactly. One may differ only if a correction names it, and the correction's cause
can be seen in that very patch or row: the patterns in `archive/corrections.py` would excuse any.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pyarrow.parquet

from agentdebt.code.analyzers.tables import BY_PATCH
from agentdebt.code.roles import SCOPES
from agentdebt.code.sources import open_sources
from agentdebt.core.tables.columns import BM25
from agentdebt.core.tables.table import Row, Table
from agentdebt.replay.tables import stages
from agentdebt.replay.tasks.markup import readable_text

SAME, UNEXPLAINED, NEW_METRIC = "the same", "UNEXPLAINED", "of metrics that the release lacks"
LATER_METRICS = "erosion", "cognitive_erosion"
TABLES = *BY_PATCH.values(), stages.RELEASES, stages.SCORES


class Project:
    """One project's results from both versions."""

    def __init__(self, release: Path, today: Path, name: str) -> None:
        self._sides, self._name = (release, today), name
        # By issue and model: each correction that applies, with the roles of the files it affects.
        self._causes: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(dict)
        role_of = {
            (row["issue"], row["model"], row["path"]): row["role"]
            for table in (stages.ENTITIES, stages.ENTITIES_BY_LINES)
            for side in self._sides
            for row in self._rows(side, table)
        }
        for old, new in self._pairs(stages.UNPARSABLE):
            row = old or new
            if old != new and (role := role_of.get((row["issue"], row["model"], row["path"]))):
                self._note(row, "java-syntax", role)
        for patch in self._rows(today, stages.PATCHES):
            for file in patch["unread"] or ():
                self._note(patch, "unread-files", file["role"])
        for issue in self._rows(today, stages.ISSUES):
            if readable_text(issue) != f"{issue['title'] or ''}\n{issue['description'] or ''}":
                self._causes[issue["issue"], BM25]["issue-markup"] = set(SCOPES["with_scratch"])
        self._regrouped = set(self._with_other_roles())

    def verdicts(self) -> Iterator[tuple[str, Table, Row | None, Row | None]]:
        """Yield each row of either version, with the reason why it is what it is."""
        for table in TABLES:
            for old, new in self._pairs(table):
                is_same = old and new and all(new[name] == value for name, value in old.items())
                yield SAME if is_same else self._reason(old, new), table, old, new

    def _reason(self, old: Row | None, new: Row | None) -> str:
        row = old or new
        if not old and row.get("metric", "").startswith(LATER_METRICS):
            return NEW_METRIC
        if (row.get("release"), row.get("scope")) in self._regrouped:
            return "roles"
        roles = SCOPES[row["scope"]] if "scope" in row else [row["role"]]
        # A score of localization also rests on the human's patch.
        for model in (row.get("model"), *["human"] * ("variant" in row)):
            for name, affected in self._causes[row.get("issue"), model].items():
                if not affected.isdisjoint(roles):
                    return name
        if old and new and row.get("variant") == "by_lines" and _entities(new) > _entities(old):
            return "wrong-module"  # Telling modules apart has split some names.
        return UNEXPLAINED

    def _with_other_roles(self) -> Iterator[tuple[str, str]]:
        """Yield each release and scope that has another number of files, just as the roles say."""
        today = self._sides[1]
        trees = {row["tag"]: row["tree"] for row in self._rows(today, stages.TAGS)}
        unmeasured = {row["blob"] for row in self._rows(today, stages.UNMEASURED)}
        with open_sources(today / "results/projects" / self._name / "store.git", {}) as sources:
            for old, new in self._pairs(stages.RELEASES):
                if old and new and new["metric"] == "files" and old["value"] != new["value"]:
                    files = (
                        f for f in sources.of(trees[new["release"]]) if f.blob not in unmeasured
                    )
                    if new["value"] == sum(file.role in SCOPES[new["scope"]] for file in files):
                        yield new["release"], new["scope"]

    def _note(self, row: Row, correction: str, role: str) -> None:
        self._causes[row["issue"], row["model"]].setdefault(correction, set()).add(role)

    def _pairs(self, table: Table) -> Iterator[tuple[Row | None, Row | None]]:
        key = [*table.key, *(own for own in ("model", "analyzer") if f"{{{own}}}" in table.path)]
        old, new = (dict(_numbered(self._rows(side, table), key)) for side in self._sides)
        return ((old.get(own), new.get(own)) for own in old | new)

    def _rows(self, side: Path, table: Table) -> Iterator[Row]:
        files = side.glob(table.file.format(project=self._name, model="*", analyzer="*"))
        for file, wildcards in table.locate(files):
            yield from (row | wildcards for row in pyarrow.parquet.read_table(file).to_pylist())


def compare(release: Path, today: Path, projects: list[str]) -> None:
    """Print how many rows are the same and why the others differ, and fail if nothing says why."""
    counts: Counter[str] = Counter()
    for name in projects:
        own: Counter[str] = Counter()
        for verdict, table, old, new in Project(release, today, name).verdicts():
            own[verdict] += 1
            if verdict == UNEXPLAINED and own[verdict] <= 5:
                print(f"  {table.path} had {old}\n    and now has {new}")
        if not own[SAME]:
            raise SystemExit(f"The two versions share no row of {name}")
        counts += own
    print("  Rows of metrics, entities' metrics, findings, releases and localization")
    for verdict, count in counts.most_common():
        print(f"  {count:9,} {verdict}")
    if counts[UNEXPLAINED]:
        raise SystemExit("Some values differ from the release's, and no correction explains that")


def _numbered(rows: Iterator[Row], key: list[str]) -> Iterator[tuple[tuple[object, ...], Row]]:
    """Yield each row with its key and a number, since two findings may be alike."""
    seen: Counter[tuple[object, ...]] = Counter()
    for row in rows:
        own = tuple(row.get(name) for name in key)
        seen[own] += 1
        yield (*own, seen[own]), row


def _entities(row: Row) -> int:
    return sum(row[name] or 0 for name in ("tp", "fp", "fn", "tn"))
