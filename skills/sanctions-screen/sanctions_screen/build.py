"""Builds the index that screening reads, so that a call parses no CSV and folds no listed name."""

from collections import Counter, defaultdict
from typing import Any

from . import ofac, words
from .index import FORMAT, wallet_key

SAMPLE_PROGRAM = "SAMPLE-"  # Marks the invented list, so that packaging it does not make it a real one.


def _line(*fields: object) -> str:
    return "\t".join(" ".join(str(field).split()) for field in fields)


def _joined(table: dict[str, list[Any]], separator: str = " ") -> dict[str, str]:
    return {key: separator.join(map(str, dict.fromkeys(values))) for key, values in sorted(table.items())}


def _spellings(entry: ofac.Entry) -> list[tuple[str, str]]:
    kinds = {"name": [entry.name], "alias": entry.aliases, "weak_alias": entry.weak_aliases()}
    return [(kind, name) for kind, names in kinds.items() for name in names if words.split(name)]


def _words_of(entry: ofac.Entry) -> set[str]:
    return {word for _, name in _spellings(entry) for word in words.split(name)}


def _unspaced(entry: ofac.Entry, name: str) -> list[str]:
    """The name with no spaces, as listed and, for a person, as spoken."""
    family, _, given = name.partition(",")
    orders = [name, f"{given} {family}"] if entry.type == "individual" else [name]
    return ["".join(words.split(order)) for order in orders]


def build_index(files: dict[str, bytes], date: str) -> dict[str, Any]:
    entries = ofac.parse(files)
    names: list[str] = []
    by_word: dict[str, list[int]] = defaultdict(list)
    by_letters: dict[str, list[int]] = defaultdict(list)
    wallets: dict[str, list[str]] = defaultdict(list)
    for position, entry in enumerate(entries):
        for currency, address in entry.wallets():
            wallets[wallet_key(address)].append(_line(position, currency, address))
        for kind, name in _spellings(entry):
            for word in words.split(name):
                by_word[word].append(len(names))
            for letters in _unspaced(entry, name):
                by_letters[letters].append(len(names))
            names.append(_line(position, kind, name, " ".join(words.split(name))))
    parties = Counter(word for entry in entries for word in _words_of(entry))
    by_sound: dict[str, list[str]] = defaultdict(list)
    for word in by_word:
        by_sound[words.sound(word)].append(word)
    return {
        "format": FORMAT,
        "sample": any(program.startswith(SAMPLE_PROGRAM) for entry in entries for program in entry.programs),
        "date": date,
        "digest": ofac.digest(files),
        "entries": [_line(e.number, e.name, e.type, ";".join(e.programs), ";".join(e.birth_dates())) for e in entries],
        "names": names,
        "shared_words": {word: count for word, count in sorted(parties.items()) if count > 1},
        "by_word": _joined(by_word),
        "by_letters": _joined(by_letters),
        "by_sound": _joined(by_sound),
        "wallets": _joined(wallets, "\n"),
    }
