"""Letters of a file that is not UTF-8, as a patch in JSON carries them.

JSON holds only Unicode. So whoever wrote the predictions made the byte for `é` that letter, U+FFFD,
`\\xe9` or half a surrogate pair, which is read as `?`; or dropped it.
"""

import re
from collections import Counter
from collections.abc import Sequence

_LETTER = rb"[\x80-\xff?]|\\x[89a-f][0-9a-f]"
_WORD = re.compile(rb"(?:\w|%s)+" % _LETTER)
_SURELY_NOT_ASCII = re.compile(rb"[\x80-\xff]|\\x|\w\?|\?\w")  # A lone `?` is Java's own.
_WESTERN = "cp1252"  # Latin-1, with the signs that Windows adds


def is_utf8(content: bytes) -> bool:
    return content.isascii() or content.decode(errors="ignore").encode() == content


def without_letters(line: bytes) -> bytes:
    """What is left of a line however those letters are carried."""
    return re.sub(_LETTER, b"", line)


def respelt(added: bytes, quoted: Sequence[tuple[bytes, bytes]]) -> bytes:
    """An added line in the file's encoding, by lines as the file and as the patch have them."""
    if not quoted:
        return added
    pairs = {
        (carried, word)
        for own, given in quoted
        if len(words := _WORD.findall(own)) == len(others := _WORD.findall(given))
        for word, carried in zip(words, others, strict=True)
        if _SURELY_NOT_ASCII.search(carried)
    }
    # As U+FFFD, two words may look alike. Those are left for `spoiled` to pair by their place.
    meanings = Counter(carried for carried, _ in pairs)
    spelling = {carried: word for carried, word in pairs if meanings[carried] == 1}
    return _WORD.sub(lambda word: spelling.get(word[0]) or _western(word[0]), added)


def _western(word: bytes) -> bytes:
    text = word.decode(errors="replace")
    encoded = text.encode(_WESTERN, errors="ignore")
    return encoded if len(encoded) == len(text) else word
