"""Answers one request: finds the list, matches, and says how far the answer can be trusted."""

import datetime
import json
import os
import re
from typing import Any

from . import words
from .index import INDEX_FILE, Index, wallet_key
from .match import Query

LIST_PACKAGE = "sanctions-list"
DEFAULT_THRESHOLD = 0.85
DEFAULT_LIMIT = 10
STALE_AFTER_DAYS = 30
MAX_TEXT_LENGTH = 400
MAX_WORDS = 48
MIN_WALLET_LENGTH = 20
SAMPLE_DIR = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "sample")
SAMPLE_DATE = "2000-01-01"

_ADDRESS = re.compile(r"(?:[a-z]+:)?(?=\S*\d)[0-9A-Za-z]{25,}(?:\?\S*)?")


def load_index(folder: str | None = None) -> Index:
    """The list in `folder`, else the project's data package, else the sample."""
    folder = folder or json.loads(os.environ.get("SWPM_DEPENDENCIES", "{}")).get(LIST_PACKAGE)
    if folder:
        with open(os.path.join(folder, INDEX_FILE), "rb") as file:
            return Index(json.load(file))
    # Imported here, since calls on a real list need neither.
    from pathlib import Path

    from .build import build_index
    from .ofac import read_files

    return Index(build_index(read_files(Path(SAMPLE_DIR)), SAMPLE_DATE))


def _name_matches(index: Index, name: str, threshold: float) -> list[dict[str, Any]]:
    best: dict[int, dict[str, Any]] = {}
    for listed, score in sorted(Query(index, words.split(name)).scores().items(), key=lambda hit: (-hit[1], hit[0])):
        if score < threshold:
            break
        match = index.describe_name(listed)
        match["score"] = 1.0 if score == 1 else min(round(score, 3), 0.999)
        best.setdefault(match["entity_number"], match)
    return list(best.values())


def _doubts(index: Index, name: str, wallet: str) -> list[str]:
    """Why finding nothing would not mean that nothing is listed."""
    doubts = []
    if index.sample:
        doubts.append(
            f"Only an invented sample was searched, not OFAC's list. Make the `{LIST_PACKAGE}` package with this "
            "skill's make_list.py and install it in the project."
        )
    if name and not words.split(name):
        doubts.append("The name has no letters or digits.")
    if not "".join(words.split(name)).isascii():
        doubts.append("The list is in Latin letters and this name is not. Screen its romanised spellings.")
    if wallet and (
        len(wallet_key(wallet)) < MIN_WALLET_LENGTH or not wallet.isascii() or re.search(r"\S\s+\S", wallet)
    ):
        doubts.append("The wallet is not one whole address. Addresses match exactly or not at all.")
    return doubts


def _staleness(index: Index) -> list[str]:
    age = (datetime.date.today() - datetime.date.fromisoformat(index.date)).days
    if index.sample or age <= STALE_AFTER_DAYS:
        return []
    return [f"The list is {age} days old, and misses anyone added since. Update `{LIST_PACKAGE}`."]


def screen(index: Index, request: dict[str, Any]) -> dict[str, Any]:
    name, wallet = request.get("name", "").strip(), request.get("wallet", "").strip()
    if not name and not wallet:
        return {"status": "error", "error": "give `name`, `wallet` or both"}
    if max(len(name), len(wallet)) > MAX_TEXT_LENGTH or len(words.split(name)) > MAX_WORDS:
        return {
            "status": "error",
            "error": f"give one party, in {MAX_TEXT_LENGTH} characters and {MAX_WORDS} words at most",
        }
    # An address given as a name must not come back clear.
    addresses = sorted({wallet, *_ADDRESS.findall(name)} - {""})
    matches = [owner | {"score": 1.0} for address in addresses for owner in index.wallet_owners(address)]
    if name:
        matches += _name_matches(index, name, request.get("threshold", DEFAULT_THRESHOLD))
    doubts = _doubts(index, name, wallet)
    if matches:
        status = "match" if matches[0]["score"] == 1 else "possible_match"
    else:
        status = "inconclusive" if doubts else "clear"
    return {
        "status": status,
        "match_count": len(matches),
        "matches": matches[: int(request.get("limit", DEFAULT_LIMIT))],
        "list": {
            "source": "invented sample" if index.sample else "OFAC SDN",
            "date": index.date,
            "digest": index.digest,
            "entries": len(index.entries),
        },
        "notes": doubts + _staleness(index),
    }
