"""Turns a name into comparable words, and tells how alike two words are."""

import re
import unicodedata
from collections.abc import Iterator

ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"

# Latin letters that Unicode does not split into a base letter and an accent, and marks that join a word.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ħ": "h", "ə": "e", "\u0131": "i"}
    | dict.fromkeys("'`\u2018\u2019\u02b9\u02bb\u02bc\u02be\u02bf", "")
)
_SAME_SOUND = (("kh", "h"), ("ph", "f"), ("th", "t"), ("dh", "d"), ("gh", "g"), ("sch", "sh"), ("ck", "k"), ("dj", "j"))
_SAME_LETTER = str.maketrans("cqwzyoe", "kkvsiua")


def _fold(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("\u00b4", "")).casefold().translate(_PLAIN)
    return "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf"))


def split(name: str) -> list[str]:
    """The words of a name, without case, accents or punctuation. `S.A.` is the one word `sa`."""
    words: list[str] = []
    for chunk in _fold(name).split():
        parts = re.findall(r"[^\W_]+", chunk)
        words += ["".join(parts)] if parts and all(len(part) == 1 for part in parts) else parts
    return words


def sound(word: str) -> str:
    """A key that common romanisations of one word share, such as Mohammed and Muhamad."""
    for spelling, plain in _SAME_SOUND:
        word = word.replace(spelling, plain)
    return re.sub(r"(.)\1+", r"\1", word.translate(_SAME_LETTER))


def slips(word: str) -> Iterator[str]:
    """Every text one keystroke away: a letter added, dropped, replaced, or swapped with the next."""
    for at in range(len(word) + 1):
        head, tail = word[:at], word[at:]
        for letter in ALPHABET:
            yield head + letter + tail
            yield head + letter + tail[1:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]


def within(a: str, b: str, count: int) -> bool:
    """Whether at most `count` slips turn `a` into `b`."""
    if abs(len(a) - len(b)) > count:
        return False
    same = 0
    while same < min(len(a), len(b)) and a[same] == b[same]:
        same += 1
    a, b = a[same:], b[same:]
    if not a or not b or count == 0:
        return max(len(a), len(b)) <= count
    rests = [(a[1:], b), (a, b[1:]), (a[1:], b[1:])]
    if a[:2] == b[1::-1]:
        rests.append((a[2:], b[2:]))
    return any(within(x, y, count - 1) for x, y in rests)
