"""Matching a patch from a JSON file against a file that is not UTF-8.

JSON holds only Unicode. So whoever wrote the predictions turned the byte for `é` into that letter,
U+FFFD, `\\xe9` or half a surrogate pair (which is read as `?`), or dropped it.
"""

import re
from collections import Counter
from collections.abc import Sequence

_LETTER = rb"[\x80-\xff?]|\\x[89a-f][0-9a-f]"
_WORD = re.compile(rb"(?:\w|%s)+" % _LETTER)
_SURELY_NOT_ASCII = re.compile(rb"[\x80-\xff]|\\x|\w\?|\?\w")  # A lone `?` is an operator.
_WESTERN = "cp1252"  # Latin-1, with the signs that Windows adds


def is_utf8(content: bytes) -> bool:
    return content.isascii() or content.decode(errors="ignore").encode() == content


def without_letters(line: bytes) -> bytes:
    """Return the line without its non-ASCII letters, in whichever of those forms they come."""
    return re.sub(_LETTER, b"", line)


def respelt(added: bytes, quoted: Sequence[tuple[bytes, bytes]]) -> bytes:
    """Return an added line in the file's encoding.

    `quoted` pairs lines of the file with the same lines as the patch has them. Other words are
    encoded as Windows-1252, if they can be.
    """
    if not quoted:
        return added
    pairs = {
        (carried, word)
        for own, given in quoted
        if len(words := _WORD.findall(own)) == len(others := _WORD.findall(given))
        for word, carried in zip(words, others, strict=True)
        if _SURELY_NOT_ASCII.search(carried)
    }
    # As U+FFFD, two words may look alike. Those are left for `encoding_repair` to pair.
    meanings = Counter(carried for carried, _ in pairs)
    spelling = {carried: word for carried, word in pairs if meanings[carried] == 1}
    return _WORD.sub(lambda word: spelling.get(word[0]) or _western(word[0]), added)


def _western(word: bytes) -> bytes:
    text = word.decode(errors="replace")
    encoded = text.encode(_WESTERN, errors="ignore")
    return encoded if len(encoded) == len(text) else word
