"""Seeded damage to a file: to its bytes, or to one value of a document that stays well-formed."""

import json
import re
from copy import deepcopy

_SNIPPETS = [
    *(bytes([sign]) for sign in b"\0\r\n\t \"',;|:#&*!%<>[]{}()\\/~-.=@\xff"),
    *(text.encode() for text in ("\ufeff", "\xa0", "\u2028", "\xb2", "\u0663", "sep=")),
    *(b"null", b"NaN", b"1e999", b"-1", b"0", b"\\ud800", b"\\UFFFFFFFF", b"<<: ", b"&a ", b"*a"),
    *(b"9" * 400, b"9" * 5000, b"[" * 3000, b"1/2/" + b"9" * 5000, b"0000-00-00", b"[[], {}]"),
]
_VALUES = [
    *(None, True, 0, -1, 1.5, 10**30, float("nan"), float("inf"), "", " ", "x", "\0", "\ud800"),
    *(
        "~nobody-here/a",
        "a" * 5000,
        "9" * 5000,
        "[" * 3000,
        "[{[]}]",
        "/" * 5000,
        "(",
        "a{99999999999999}",
    ),
    *("0001-01-01T00:00:00+09:00", "1/2/" + "9" * 5000, [], [None], [[1]], ["x"], [{}], {}),
    *({"name": 1}, {"name": {}}, {"content": 1}, {"x": {"y": []}}, {"type": "text", "text": 1}),
    *({"type": "heading", "attrs": {"level": 10**12}}, json.loads("[" * 400 + "]" * 400)),
]
_TOKEN = re.compile(rb"\w+|\W")


def versions(sample, random, rounds, is_binary=False, indent=1):
    """The sample, which is bytes or a document, and then its mutants."""
    is_document = not isinstance(sample, bytes)
    yield (content := json.dumps(sample, indent=indent).encode() if is_document else sample)
    for _ in range(rounds):
        if is_document and random.random() < 0.7:
            yield of_value(sample, random)
        elif is_binary and random.random() < 0.7:
            yield of_bits(content, random)
        else:
            yield of_bytes(content, random)


def of_bytes(content, random):
    for _ in range(random.randint(1, 3)):
        parts = random.choice([_TOKEN.findall(content), content.splitlines(keepends=True)]) or [b""]
        at = random.randrange(len(parts))
        match random.randrange(6):
            case 0:
                del parts[at]
            case 1:
                parts = parts[:at]
            case 2:
                parts.insert(at, random.choice(parts))
            case 3:
                parts.insert(at, random.choice(_SNIPPETS))
            case _:
                parts[at] = random.choice(_SNIPPETS)
        content = b"".join(parts)
    return content


def of_bits(content, random):
    """Of a binary file, whose offsets stay right."""
    damaged = bytearray(content)
    for _ in range(random.randint(1, 3)):
        damaged[random.randrange(len(content))] ^= 1 << random.randrange(8)
    return bytes(damaged)


def of_value(document, random):
    """As JSON, which is YAML too."""
    top = [deepcopy(document)]
    holder, key = random.choice(list(_places(top)))
    if random.random() < 0.1:
        del holder[key]
    else:
        holder[key] = random.choice(_VALUES)
    return "".join(map(json.dumps, top)).encode()


def _places(holder):
    for key in holder if isinstance(holder, dict) else range(len(holder)):
        yield holder, key
        if isinstance(holder[key], dict | list):
            yield from _places(holder[key])
