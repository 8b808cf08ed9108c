"""One pass over a table of hundreds of gigabytes, which keeps a study's projects and columns."""

import csv
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.dataset
import pyarrow.parquet

from agentdebt.core.io.records import field_name
from agentdebt.core.io.records.header import HeaderLine, find_header, first_lines
from agentdebt.core.runtime.user_messages import UserError, warn

PROJECT, RELEASE = "project_name", "release"

_RELEASE_COLUMNS = ("release_name", "release_id", "release")
_ROWS, _DAMAGED = "rows.parquet", "damaged.json"
_BLOCK_BYTES = 2**23  # and so the longest row


class WantedColumns(NamedTuple):
    """The columns to keep of a table."""

    required: Sequence[str]
    optional: Sequence[str]
    metrics: Sequence[str]  # at least one of them, unless there are none


def squad_spelling(name: str) -> str:
    """Return the name of a project or a tag as SQuaD writes it."""
    return name.replace("/", "#")


def extract(table: Path, wanted: WantedColumns, projects: Collection[str], folder: Path) -> None:
    """Copy the wanted columns of these projects' rows into `folder`.

    `projects` are in lower case. Cells stay text, since the release `1.10` is not `1.1`.
    """
    header, names = _header(table)
    columns = _columns(table, names, wanted)
    damage = _Damage(header, names, projects)
    schema = pa.schema((column, pa.string()) for column in columns)
    chosen = pa.array(sorted(projects), pa.string())
    folder.mkdir(parents=True, exist_ok=True)
    with pyarrow.parquet.ParquetWriter(folder / _ROWS, schema) as writer:
        for block in _blocks(table, header, names, schema, damage):
            project = pc.utf8_lower(pc.replace_substring(block[PROJECT], "/", "#"))
            rows = block.set_column(0, PROJECT, project).filter(pc.is_in(project, chosen))
            if len(rows):
                writer.write_batch(rows)
    (folder / _DAMAGED).write_text(json.dumps(sorted(damage.releases)))
    if damage.others:
        warn(
            f"{table}: {damage.others} rows do not fit the header, and name none of the study's "
            "projects; if they are pieces of its rows, those releases' values are too low"
        )


class ProjectExtract:
    """One project's part of what `extract` kept."""

    def __init__(self, folder: Path, project: str) -> None:
        self._rows = pyarrow.dataset.dataset(folder / _ROWS).filter(pc.field(PROJECT) == project)
        listed = json.loads((folder / _DAMAGED).read_bytes())
        self.damaged = {release for owner, release in listed if owner == project}

    def rows(self, release: str) -> pa.Table:
        return self._rows.to_table(filter=pc.field(RELEASE) == release)

    def some_release(self) -> str | None:
        """Return the name of any one release, as an example for a message."""
        return next(iter(self._rows.head(1, columns=[RELEASE])[RELEASE].to_pylist()), None)


class _Damage:
    """Notes the releases with rows that do not fit the header, whose sums would be too low."""

    def __init__(self, header: HeaderLine, names: list[str], projects: Collection[str]) -> None:
        self._separator, self._names, self._projects = header.separator, names, projects
        self.releases: set[tuple[str, str]] = set()
        self.others = 0

    def __call__(self, row: Any) -> str:
        first_line = row.text.splitlines()[:1]
        cells = next(csv.reader(first_line, delimiter=self._separator), [])
        fields = dict(zip(self._names, map(str.strip, cells), strict=False))
        project = squad_spelling(fields.get(PROJECT, "")).lower()
        if project in self._projects:  # A stray separator may have moved the release's name.
            self.releases |= {(project, squad_spelling(cell.strip())) for cell in cells}
        else:
            self.others += any(fields.values())
        return "skip"


def _header(table: Path) -> tuple[HeaderLine, list[str]]:
    try:
        with table.open(encoding="utf-8-sig", errors="replace", newline="") as stream:
            sample = first_lines(stream)
        csv.field_size_limit(max(csv.field_size_limit(), _BLOCK_BYTES))
        header = find_header(sample, (PROJECT, *_RELEASE_COLUMNS))
        rows = csv.reader(
            sample[header.lines_above :], delimiter=header.separator, skipinitialspace=True
        )
        names = [field_name(cell) for cell in next(rows, [])]
    except (OSError, csv.Error) as error:
        raise UserError(f"{table}: {error}; give SQuaD's CSV file, unpacked") from None
    release = next((name for name in _RELEASE_COLUMNS if name in names), None)
    return header, [RELEASE if n == release else f"_{n}" if n == RELEASE else n for n in names]


def _columns(table: Path, names: list[str], wanted: WantedColumns) -> list[str]:
    required = [PROJECT, RELEASE, *wanted.required]
    metrics = [name for name in wanted.metrics if name in names]
    lacking = [name for name in required if name not in names]
    if lacking := lacking or ([] if metrics else list(wanted.metrics[:1])):
        found = ", ".join(name[:30] for name in names[:12] if name.isprintable()) or "none"
        raise UserError(
            f"{table}: there is no column `{lacking[0]}` (the first are: {found}); give SQuaD's "
            "table of this tool, unpacked and in UTF-8"
        )
    columns = [*required, *(name for name in wanted.optional if name in names), *metrics]
    if twice := [name for name in columns if names.count(name) > 1]:
        raise UserError(f"{table}: the column `{twice[0]}` is there twice; drop one")
    return list(dict.fromkeys(columns))


def _blocks(
    table: Path, header: HeaderLine, names: list[str], schema: pa.Schema, damage: _Damage
) -> Iterator[pa.RecordBatch]:
    options: Mapping[str, Any] = {
        "read_options": pyarrow.csv.ReadOptions(
            column_names=names, skip_rows=header.lines_above + 1, block_size=_BLOCK_BYTES
        ),
        "parse_options": pyarrow.csv.ParseOptions(
            delimiter=header.separator, newlines_in_values=True, invalid_row_handler=damage
        ),
        "convert_options": pyarrow.csv.ConvertOptions(
            include_columns=schema.names, column_types=schema
        ),
    }
    try:
        with pyarrow.csv.open_csv(table, **options) as reader:
            for block in reader:
                cells = [pc.utf8_trim_whitespace(column) for column in block.columns]
                cells[1] = pc.replace_substring(cells[1], "/", "#")
                yield pa.record_batch(cells, schema=schema)
    except (pa.ArrowException, OSError) as error:
        raise UserError(
            f"{table}: this table cannot be read to its end ({error}); download it again"
        ) from None
