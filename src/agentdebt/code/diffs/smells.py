"""Finding eight kinds of security smell, by patterns over masked code."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agentdebt.code.diffs.masking import COMMENT, INTERPOLATED, PLAIN, Language

_LITERAL = rf'"[{PLAIN}\n]*+(?:"|\Z)'  # The lines that are searched may end within it.
_GAP = rf"[\s{COMMENT}]*+"
_LITERALS = rf"{_LITERAL}(?:{_GAP}\+?{_GAP}{_LITERAL})*+"
_VALUE = r"[\w$.]++(?:\([^()]*+\)|\[[^\[\]]*+\])?"
# A first argument that is put together from text and a value. With a number, it is arithmetic.
_COMPOSED = rf"""{_GAP}(?:
    (?:{_LITERALS}{_GAP}\+?{_GAP})?"\n*+{INTERPOLATED}
    | {_LITERALS}{_GAP}(?:\+{_GAP}[\w$(] | % | \.format(?:ted)?\()
    | {_VALUE}{_GAP}[+%]{_GAP}(?!\d)[\w$("]
    | [\w$.]++(?<=\.format)\()"""
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*+\))*+\))*+\)"  # nested up to three deep
_ARGUMENTS = rf"(?:[^()]|{_BRACKETS}){{0,400}}?"
_BARE = r"(?<![\w$.\#])(?<!def\ )(?<!function\ )(?<!async\ )"
_NO_DECLARATION = r"(?![^()]*+\)(?::|\s*+(?:\{|throws\b)))"
_NEW = r"\bnew\ (?:java\.\w+\.)?"

_QUERY = r"\b(?:execute(?:many|script)?|query"
_JAVA_QUERY = "|execute(?:Query|Update)|prepareStatement|create(?:Native)?Query"
_DIGEST = r"\b(?:md5|sha1|MD5|SHA1)(?:Hex)?\("
_CIPHER = r"\b(?:DES3?\.new|TripleDES|DES\.(?:en|de)crypt|MODE_ECB|modes?\.ECB)\b"
_FOR_SECURITY = rf"(?!{_ARGUMENTS}usedforsecurity=False)"
_WEAK = f"{_DIGEST}{_NO_DECLARATION} | {_CIPHER}"
_INTO_PAGE = rf"""\.(?:inner|outer)HTML\s*\+?=(?!=)(?!{_GAP}{_LITERALS}(?!{_GAP}[+.]))
    | \bdangerouslySetInnerHTML\s*[=:] | \bdocument\.write(?:ln)?\("""
_PATTERNS: dict[Language, dict[str, str]] = {
    "python": {
        "sql_injection": rf"{_QUERY})\({_COMPOSED}",
        "command_injection": r"\bos\.(?:system|popen)\( | \bshell\s*=\s*True\b",
        "code_injection": rf"{_BARE}(?:eval|exec)\(",
        "deserialization": rf"""\b(?:cP|p)ickle\.loads?\( | \byaml\.unsafe_load\(
            | \byaml\.load(?:_all)?\((?!{_ARGUMENTS}(?:Safe|Base)Loader)""",
        "weak_cryptography": rf"""(?<!def\ ){_DIGEST}{_FOR_SECURITY} | {_CIPHER}
            | \bhashlib\.(?:md5|sha1)\b(?!\()""",
        "cross_site_scripting": rf"\bmark_safe\((?!{_LITERAL}\))",
        "path_traversal": rf"(?:{_BARE}|\b(?:io|os|codecs)\.)open\({_COMPOSED}",
    },
    "javascript": {
        "sql_injection": rf"{_QUERY})\({_COMPOSED}",
        "command_injection": rf"""\bshell:\s*true\b
            | (?:\bchild_?[pP]rocess\.|\brequire\({_LITERAL}\)\.|{_BARE})
              exec(?:Sync)?\({_NO_DECLARATION}""",
        "code_injection": rf"{_BARE}eval\({_NO_DECLARATION} | \bnew\ Function\(",
        "deserialization": rf"\bunserialize\({_NO_DECLARATION}",
        "weak_cryptography": _WEAK,
        "cross_site_scripting": _INTO_PAGE,
        "path_traversal": rf"""(?:\breadFile(?:Sync)?|\bcreateReadStream|\bfs\.open(?:Sync)?)
            \({_COMPOSED}""",
    },
    "java": {
        "sql_injection": rf"{_QUERY}{_JAVA_QUERY})\({_COMPOSED}",
        "command_injection": r"(?:\bgetRuntime\(\)|\bruntime)\s*\.exec\(",
        "code_injection": r"[eE]ngine(?:ByName\([^()]*+\))?\.eval\(",
        "deserialization": rf"{_NEW}(?:ObjectInputStream|XMLDecoder)\(",
        "weak_cryptography": _WEAK,
        "cross_site_scripting": rf"\bgetWriter\(\)\.(?:print(?:ln)?|write)\({_COMPOSED}",
        "path_traversal": rf"""(?:{_NEW}File(?:InputStream|Reader)?|\bPaths\.get|\bPath\.of)
            \({_COMPOSED}""",
    },
}
_COMPILED = {
    language: {kind: re.compile(own[kind], re.VERBOSE | re.MULTILINE) for kind in own}
    for language, own in _PATTERNS.items()
}

# These two depend on what a string says, and so are looked for in the text itself.
_WEAK_BY_NAME = re.compile(
    rf"""\b(?:getInstance|create(?:Hash|Hmac|(?:Dec|C)ipher(?:iv)?)|hashlib\.new|subtle\.digest)
    \(\s*["'`](?i:(?:hmac)?(?:md5|sha-?1)(?:with\w+)?|des(?:ede)?|aes[-\d/]+ecb)\b
    {_FOR_SECURITY}""",
    re.VERBOSE,
)
_ASSIGNED_SECRET = re.compile(
    r"""(?P<name>(?i:passw(?:or)?d|secret(?:_?(?:access_?)?key)?|api[_-]?key|auth[_-]?token))
    (?:["']\]?)?\s*+(?::\ ?(?:str(?:ing|\ \|\ None)?|bytes|Final|(?:Final|Optional)\[str\])\s*+)?
    (?P<sign>=(?!=)|:)\s*+(?:\(\s*+)?
    (?P<literal>[bBrRuU]?(?P<quote>["'`])(?P<value>[^\s"'`]{4,500})(?P=quote))""",
    re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"""(?i:your|example|sample|dummy|fake|mock|test|placeholder|change_?-?me|replace|redacted|todo)
    | (?i:xxx) | \*\*\* | \.\.\. | ^[<{$%\[] | \$\{ | ^(.)\1+$ | ^/[a-z/-]+$ | ^https?://
    | ^[A-Z]+\d?(?:_[A-Z]+\d?)+$ | ^[a-z][A-Za-z]*(?:Password|Secret|Key|Token)$
    | (?i:^(?:[a-z]+[-_.])*(?:new|old|my)?
        (?:passw(?:or)?d|secret|(?:api)?key|token|string|none)$)""",
    re.VERBOSE,
)
_IN_A_CHOICE = re.compile(r"""(?:\?|\bcase)\s*["']?[\w.$-]*$""")
_IN_A_SENTENCE = re.compile(r"\w $")
_NOT_CODE = COMMENT + PLAIN + INTERPOLATED


class Match(NamedTuple):
    kind: str
    start: int
    end: int


def find_smells(
    text: str, masked: str, language: Language, start: int, end: int
) -> Iterator[Match]:
    """Yield the smells between two offsets of a text. `masked` is that text after `mask`."""
    for kind, pattern in _COMPILED[language].items():
        yield from (Match(kind, *found.span()) for found in pattern.finditer(masked, start, end))
    for found in _WEAK_BY_NAME.finditer(text, start, end):
        if masked[found.start()] not in _NOT_CODE:
            yield Match("weak_cryptography", *found.span())
    for found in _ASSIGNED_SECRET.finditer(text, start, end):
        before = text[max(found.start() - 60, 0) : found.start()]
        is_choice = found["sign"] == ":" and _IN_A_CHOICE.search(before)
        is_code = masked[found.start("sign")] not in _NOT_CODE
        is_words = masked[found.start()] in _NOT_CODE and _IN_A_SENTENCE.search(before)
        if is_code and not (is_choice or is_words or _PLACEHOLDER.search(found["value"])):
            yield Match("hardcoded_secret", *found.span())
