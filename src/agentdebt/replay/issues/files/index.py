"""A CSV file that projects share, parsed once, so that each project reads only its own rows.

The index is a folder with the rows as JSON Lines, and with where in them each project's rows start.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic_core import to_json

from agentdebt.core.io.records import Record
from agentdebt.replay.issues.files.columns import ColumnNames
from agentdebt.replay.issues.files.projects import project_name, projects_of, report_pick

_ROWS, _CONTENTS = "rows.jsonl", "contents.json"
_NO_PROJECT = ""


def write_index(records: Iterable[Record], names: ColumnNames, index: Path) -> None:
    offsets, seen, size = defaultdict(list), set(), 0
    index.mkdir(exist_ok=True)
    with (index / _ROWS).open("wb", buffering=1 << 20) as rows:
        for record in records:
            projects = list(dict.fromkeys(projects_of(record, names)))
            seen.update(projects[:1])
            for project in projects or [_NO_PROJECT]:
                offsets[project].append(size)
            size += rows.write(to_json([record.position, record.fields]) + b"\n")
    (index / _CONTENTS).write_text(json.dumps({"projects": sorted(seen), "offsets": offsets}))


def read_index(index: Path, file: Path, repo: str) -> Iterator[Record]:
    """Yield the rows that `of_project` would yield from the file itself."""
    contents = json.loads((index / _CONTENTS).read_text())
    own, unnamed = (contents["offsets"].get(name, []) for name in (project_name(repo), _NO_PROJECT))
    report_pick(file, repo, len(own), len(unnamed), contents["projects"])
    with (index / _ROWS).open("rb") as rows:
        for offset in own:
            rows.seek(offset)
            position, cells = json.loads(rows.readline())
            fields = {name: tuple(c) if isinstance(c, list) else c for name, c in cells.items()}
            yield Record(file, position, fields, ())
