"""The terms of a file's methods: what a search for an issue's text can find."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any

from agentdebt.code.analyzers.facts import Facts, OutlineAnalyzer
from agentdebt.code.languages.language import Language
from agentdebt.code.languages.outline import IMPLICIT, IMPLICIT_PACKAGE, Outline, Owner
from agentdebt.core.git.command import readable

_RECENT_METHODS = 5000  # Versions of a file share nearly all of theirs.
_RECENT_TOKENS = 50_000
_SMALL_LETTER = r"[^\W\d_A-Z]"
_TERM = re.compile(rf"[A-Z]?{_SMALL_LETTER}+|[A-Z]+(?!{_SMALL_LETTER})")


class Terms(OutlineAnalyzer):
    """Counts the terms of each method of a file."""

    name = "terms"
    settings: Mapping[str, Any] = {"version": 3}

    def facts(self, outline: Outline) -> Facts:
        code: dict[Owner, list[bytes]] = defaultdict(list)
        for part in outline.parts:
            if part.owner.method:
                code[part.owner].append(part.text)
        classes: dict[str, dict[str | None, str]] = defaultdict(dict)
        for (package, name, method), found in code.items():
            own = name.removeprefix(f"{package}.")
            # A class that is named after its path has the same facts at any path.
            own = own.removeprefix(IMPLICIT) if package == IMPLICIT_PACKAGE else own
            classes[name][method] = _packed_terms(self.language, own, tuple(found))
        return {"package": outline.package, "classes": classes}


@lru_cache(_RECENT_METHODS)
def _packed_terms(language: Language, holder: str, overloads: tuple[bytes, ...]) -> str:
    tokens = chain([holder.encode()], *map(language.tokens, overloads))
    return _pack(Counter(chain.from_iterable(map(_terms_of_token, tokens))))


@lru_cache(_RECENT_TOKENS)
def _terms_of_token(token: bytes) -> tuple[str, ...]:
    return tuple(map(str.lower, _TERM.findall(readable(token))))


def terms(text: str) -> Counter[str]:
    """Count the text's terms: `parseHTTPHeader_v2` has `parse`, `http`, `header` and `v`."""
    return Counter(map(str.lower, _TERM.findall(text)))


def methods_in(facts: Facts) -> Iterator[tuple[Owner, str]]:
    """Yield each method of a file with its packed terms. An unparsable file has none."""
    if isinstance(facts, dict):
        for name, methods in facts["classes"].items():
            for method, packed in methods.items():
                yield Owner(facts["package"], name, method), packed


def unpack(packed: str) -> dict[str, int]:
    """Return the count of each term, from its packed form."""
    fields = packed.split()
    return dict(zip(fields[::2], map(int, fields[1::2]), strict=True))


def _pack(counts: Counter[str]) -> str:
    """Pack counts into a string, which is far smaller than a dictionary.

    That matters because a job holds every version of every file.
    """
    return " ".join([f"{term} {count}" for term, count in counts.items()])
