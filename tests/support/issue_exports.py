"""Saving an export of issues again in other ways, and looking at the issues that were read."""

import csv
import io
from datetime import UTC, datetime


def at(*parts):
    return datetime(*parts, tzinfo=UTC)


def cells(issues, *columns):
    return [tuple(issue[column] for column in columns) for issue in issues]


def resaved(text, change=lambda rows: rows, **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows(change(list(csv.reader(io.StringIO(text, "")))))
    return stream.getvalue()


def padded_title(rows):
    return [["Issues of the project", *[""] * (len(rows[0]) - 1)], [""] * len(rows[0]), *rows]


SAVED_AGAIN = {
    "semicolons": lambda text: resaved(text, delimiter=";"),
    "tabs": lambda text: resaved(text, delimiter="\t", quoting=csv.QUOTE_ALL),
    "declared": lambda text: "sep=^\r\n" + resaved(text, delimiter="^"),
    "mark": lambda text: "\ufeff" + text,
    "capitals": lambda text: resaved(text, lambda r: [[c.upper() for c in r[0]], *r[1:]]),
    "empty rows": lambda text: resaved(text, lambda r: [x for y in r for x in ([], ["", ""], y)]),
    "title": lambda text: '[Jira] "All" issues, by key; May\nProject,CLI\n' + text,
    "padded title": lambda text: resaved(text, padded_title, delimiter=";"),
}


def in_capitals(value):
    if isinstance(value, dict):
        return {key.upper(): in_capitals(value[key]) for key in value}
    return list(map(in_capitals, value)) if isinstance(value, list) else value
