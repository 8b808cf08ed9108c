"""An issue's text as a reader sees it, if a tracker or an export gives it as HTML.

Markdown and plain text are full of `List<String>` and `a<b`, which an HTML parser would swallow. So
only well-formed tags of HTML's own are markup, and nothing is within Markdown's or Jira's code.
"""

import html
import re

from agentdebt.core.tables.table import Row

_INLINE = (
    "a|abbr|b|big|cite|code|del|em|font|g-emoji|i|ins|kbd|mark|s|samp|small|span|strike|strong|sub"
    "|sup|tt|u|var|wbr"
)
_BLOCK = (
    "article|blockquote|body|br|caption|center|col|colgroup|dd|details|div|dl|dt|figcaption|figure"
    "|h[1-6]|head|hr|html|img|input|li|meta|ol|p|path|pre|section|summary|svg|table|tbody|td|tfoot"
    "|th|thead|tr|ul"
)
_ATTRIBUTES = r"""(?:\s++[\w:-]++(?:=(?:"[^"]*+"|'[^']*+'|[^\s"'<>]++))?+)*+\s*+/?"""
_TOKEN = re.compile(
    r"(?P<code>(?s:```.*?(?:```|\Z)|\{(?P<macro>code|noformat)[:}].*?(?:\{(?P=macro)\}|\Z))"
    r"|`[^`\n]*+`)"
    r"|(?P<entity>&#?\w{1,30};)"
    r"|<!--(?:(?!<!--|-->)[\s\S])*+-->"
    # Java's type parameters are single capitals, and its classes start with one.
    rf"|</?(?!(?<=\w<)[A-Z]>)(?:(?P<inline>{_INLINE}|{_INLINE.upper()})|{_BLOCK}|{_BLOCK.upper()})"
    rf"{_ATTRIBUTES}>"
)


def readable_text(issue: Row) -> str:
    """Return an issue's title and description without markup, for a search.

    A model's prompt has them as they came.
    """
    return "\n".join(without_markup(issue[part] or "") for part in ("title", "description"))


def without_markup(text: str) -> str:
    """Return text without its HTML tags and comments, and with its entities decoded."""

    def shown(token: re.Match[str]) -> str:
        if token["entity"]:
            return html.unescape(token[0])
        return token["code"] or ("" if token["inline"] else "\n")

    return _TOKEN.sub(shown, text)
