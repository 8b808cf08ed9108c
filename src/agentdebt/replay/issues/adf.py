"""Jira Cloud's rich text, the Atlassian Document Format, as plain text with Markdown's blocks."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

Node = Mapping[str, Any]

_LINES = ("paragraph", "caption", "taskItem", "decisionItem")
_ATTACHMENTS = ("media", "mediaInline")


def to_text(document: Node) -> str:
    """Return the text, with its code, addresses and structure, but no styling or attachments."""
    return _text(document).strip("\n")


def _text(node: Node) -> str:
    attributes = node.get("attrs") or {}
    children = node.get("content") or []
    match node.get("type"):
        case "text":
            return _marked(node)
        case "hardBreak":
            return "\n"
        case "rule":
            return "---"
        case "date":
            return _day(attributes.get("timestamp"))
        case "inlineCard" | "blockCard" | "embedCard":
            address = attributes.get("url") or (attributes.get("data") or {}).get("url")
            return f"<{address}>" if address else ""
        case "heading":
            return f"{'#' * min(int(attributes.get('level', 1)), 6)} {_line(children)}"
        case "codeBlock":
            code = _line(children).removesuffix("\n")
            return f"```{attributes.get('language') or ''}\n{code}\n```"
        case "blockquote":
            return "> " + _blocks(children).replace("\n", "\n> ")
        case "bulletList" | "taskList" | "decisionList":
            return "\n".join(_item("- ", child) for child in children)
        case "orderedList":
            numbered = enumerate(children, int(attributes.get("order", 1)))
            return "\n".join(_item(f"{number}. ", child) for number, child in numbered)
        case "listItem" | "table":
            return _blocks(children, "\n")
        case "tableRow":
            return f"| {' | '.join(map(_text, children))} |"
        case kind if kind in _LINES:
            return _line(children)
        case kind if kind in _ATTACHMENTS:
            return ""
    # Mentions, emoji, statuses, panels, and whatever the format gains later.
    label = attributes.get("text") or attributes.get("shortName") or attributes.get("title")
    return "\n\n".join(filter(None, [label, _blocks(children)]))


def _line(nodes: Iterable[Node]) -> str:
    return "".join(map(_text, nodes))


def _blocks(nodes: Iterable[Node], gap: str = "\n\n") -> str:
    return gap.join(filter(None, (_text(node).rstrip("\n") for node in nodes)))


def _item(bullet: str, node: Node) -> str:
    return bullet + _text(node).replace("\n", "\n" + " " * len(bullet))


def _marked(node: Node) -> str:
    marks = {mark.get("type"): mark.get("attrs") or {} for mark in node.get("marks") or []}
    text: str = node.get("text") or ""
    address = marks.get("link", {}).get("href", text)
    shown = f"`{text}`" if "code" in marks else text
    # The one style that changes the meaning: its author took the text back.
    shown = f"~~{shown}~~" if "strike" in marks else shown
    return shown if address == text else f"[{shown}]({address})"


def _day(milliseconds: Any) -> str:
    try:
        return datetime.fromtimestamp(int(milliseconds) / 1000, UTC).date().isoformat()
    except (TypeError, ValueError, OverflowError):
        return str(milliseconds or "")
