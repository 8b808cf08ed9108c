"""CSV files are split as Python's strict reader splits them, on seeded synthetic text."""

import csv
import io
import random
from collections import Counter
from pathlib import Path

import pytest

from agentdebt.core.io.records import read_records, splitting
from agentdebt.core.io.records.header import HeaderLine
from agentdebt.core.runtime.user_messages import UserError

SEPARATORS = ",;\t|\xa7"
LINE_ENDS = ["\n", "\r\n", "\r"]
# Some of these end a line for `str.splitlines`, and one shares its last byte with a separator.
LETTERS = ["a", "b c", " ", "\xe7", "\U0001f600", "\u2028", "\x0c", "\x85", "\0", "\\", "\ufeff"]


def strictly(text, **dialect):
    """Each row's first line and cells, and then any error's line and cause."""
    reader = csv.reader(io.StringIO(text, newline=""), strict=True, **dialect)
    rows, line = [], 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        return rows, f"line {line}: a quoted cell of this row does not end properly ({error})"
    return rows, None


def until_error(rows):
    found = []
    try:
        found.extend(rows)
    except UserError as error:
        return found, str(error)
    return found, None


def split(text, separator=",", is_spaced=False):
    header = HeaderLine(0, separator, is_spaced)
    return until_error(splitting.split_rows(io.BytesIO(text.encode()), Path("a.csv"), header))


@pytest.mark.parametrize("block", [1, 2, 7, 10_000])
def test_any_text_gives_the_same_rows_lines_and_errors(monkeypatch, block):
    monkeypatch.setattr(splitting, "_BLOCK_BYTES", block)
    chance, endings = random.Random(block), Counter()
    for _ in range(2000):
        separator, is_spaced = chance.choice(SEPARATORS + " ^"), chance.random() < 0.3
        signs = ['"', '""', f'"{separator}', f'{separator}"', f'{separator} "', separator, '"\n']
        text = "".join(chance.choices(LETTERS + LINE_ENDS * 2 + signs * 2, k=chance.randrange(25)))
        expected, cause = strictly(text, delimiter=separator, skipinitialspace=is_spaced)
        rows, error = split(text, separator, is_spaced)
        assert rows == expected, text
        assert error.startswith(f"a.csv, {cause};") if cause else error is None, text
        endings[cause and "end of data" in cause] += 1
    assert min(endings[kind] for kind in (None, True, False)) > 100


@pytest.mark.parametrize("seed", range(3))
def test_exports_keep_their_cells_and_lines(tmp_path, monkeypatch, seed):
    chance, file = random.Random(seed), tmp_path / "a.csv"
    for _ in range(100):
        monkeypatch.setattr(splitting, "_BLOCK_BYTES", chance.choice([3, 50, 10_000]))
        separator, end = chance.choice(SEPARATORS[:4]), chance.choice(LINE_ENDS)
        signs = [*LETTERS, *LINE_ENDS, *SEPARATORS, '"']
        rows = [
            [f"A-{key}", "".join(["x", *chance.choices(signs, k=chance.randrange(9))])]
            for key in range(6)
        ]
        ragged = chance.choice([None, None, *rows])
        if ragged:
            ragged.append("stray")
        for blank in chance.choices([[], [" "], ["", ""]], k=2):
            rows.insert(chance.randrange(len(rows)), blank)
        title = chance.choice([[], [["Caf\xe9's issues"], []]])
        stream = io.StringIO(newline="")
        quoting = chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
        for row in [*title, ["key", "title"], *rows]:
            # With its usual line end, the writer quotes every kind of line break.
            csv.writer(stream, delimiter=separator, quoting=quoting).writerow(row)
            stream.seek(stream.tell() - len("\r\n"))
            stream.write(end)
            stream.truncate()
        file.write_bytes(stream.getvalue().encode(chance.choice(["utf-8", "utf-8-sig"])))

        every, _ = strictly(stream.getvalue(), delimiter=separator)
        expected = [(f"line {line}", row) for line, row in every if row and row[0].startswith("A-")]
        records, error = until_error(read_records(file, ["key", "title"]))
        if ragged:
            at = [row for _, row in expected].index(ragged)
            assert f"{expected[at][0]}: this row does not fit the header" in error
            del expected[at:]
        else:
            assert error is None
        assert [(record.position, list(record.fields.values())) for record in records] == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
@pytest.mark.parametrize("cell", ["caf\xe9", '"caf\xe9"'])
def test_another_encoding_is_refused_also_far_into_a_file(tmp_path, encoding, cell):
    text = "key,title\n" + f"1,{'x' * 1000}\n" * 1200 + f"2,{cell}\n"
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    with pytest.raises(UserError, match="this is not UTF-8 text"):
        list(read_records(tmp_path / "a.csv"))


@pytest.mark.parametrize("below", ["", "b\n"])
@pytest.mark.parametrize("row", ["{}xx\n", '"{}"\n'])
def test_the_limit_of_a_row_counts_characters(monkeypatch, row, below):
    monkeypatch.setattr(splitting, "LONGEST_ROW", 50)
    monkeypatch.setattr(csv, "field_size_limit", lambda limit: None)  # It is the whole process's.
    assert split("a\n" + row.format("\u2192" * 47) + below)[1] is None
    assert "line 2: a row may have" in split("a\n" + row.format("\u2192" * 48) + below)[1]
