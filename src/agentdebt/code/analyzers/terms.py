"""The terms of a file's methods: what a search for an issue's text can find."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from agentdebt.code.analyzers.facts import Facts
from agentdebt.code.languages.java.outline import Owner, parse
from agentdebt.code.languages.java.parser import why_refused
from agentdebt.code.languages.java.tokens import tokens
from agentdebt.core.git.command import readable

_SMALL_LETTER = r"[^\W\d_A-Z]"
_TERM = re.compile(rf"[A-Z]?{_SMALL_LETTER}+|[A-Z]+(?!{_SMALL_LETTER})")


class Terms:
    name = "terms"
    settings: Mapping[str, Any] = {"version": 3}
    batch_bytes = 24_000_000

    def measure(self, sources: Mapping[str, bytes]) -> dict[str, Facts]:
        return {blob: _terms_by_method(source) for blob, source in sources.items()}


def terms(text: str) -> Counter[str]:
    """`parseHTTPHeader_v2` has `parse`, `http`, `header` and `v`."""
    return Counter(map(str.lower, _TERM.findall(text)))


def methods_in(facts: Facts) -> Iterator[tuple[Owner, str]]:
    """Each with its packed terms. An unparsable file has none."""
    if isinstance(facts, dict):
        for name, methods in facts["classes"].items():
            for method, packed in methods.items():
                yield Owner(facts["package"], name, method), packed


def unpack(packed: str) -> dict[str, int]:
    fields = packed.split()
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))


def _pack(counts: Counter[str]) -> str:
    """A job holds every version of every file, and a string is far smaller than a dictionary."""
    return " ".join(f"{term} {count}" for term, count in counts.items())


def _terms_by_method(source: bytes) -> Facts:
    parsed = parse(source)
    if parsed is None:
        return why_refused(source)
    code: dict[Owner, list[bytes]] = defaultdict(list)
    for part in parsed.outline.parts:
        if part.owner.method:
            code[part.owner] += tokens(part.text)
    classes: dict[str, dict[str | None, str]] = defaultdict(dict)
    for (package, name, method), found in code.items():
        text = f"{name.removeprefix(f'{package}.')} {readable(b' '.join(found))}"
        classes[name][method] = _pack(terms(text))
    return {"package": parsed.outline.package, "classes": classes}
