"""The index of a list. Its rows are flat strings, which load fast and are split only when a query reaches them."""

import math
import re
from typing import Any

FORMAT = 1
INDEX_FILE = "index.json"


def wallet_key(address: str) -> str:
    """Drops what wallets put around an address, as in `bitcoin:ADDRESS?amount=1`, and its letter case."""
    bare = re.split(r"[?@/]", address.rpartition(":")[2].lstrip("/"))[0]
    return re.sub(r"[^a-z0-9]", "", bare.lower()).removeprefix("0x")


class Index:
    def __init__(self, data: dict[str, Any]) -> None:
        if data.get("format") != FORMAT:
            raise ValueError(f"the list's index has format {data.get('format')}, and this skill reads format {FORMAT}")
        self.sample: bool = data["sample"]
        self.date: str = data["date"]
        self.digest: str = data["digest"]
        self.entries: list[str] = data["entries"]
        self.names: list[str] = data["names"]
        self.shared_words: dict[str, int] = data["shared_words"]
        self.by_word: dict[str, str] = data["by_word"]
        self.by_letters: dict[str, str] = data["by_letters"]
        self.by_sound: dict[str, str] = data["by_sound"]
        self.wallets: dict[str, str] = data["wallets"]

    def words_of(self, name: int) -> list[str]:
        return self.names[name].rpartition("\t")[2].split()

    def rarity(self, word: str) -> float:
        """From near 0 for a word that every listed party uses, to 1 for a word that one party uses, or none."""
        return 1 - math.log(self.shared_words.get(word, 1)) / math.log(len(self.entries) + 1)

    def describe_entry(self, position: int) -> dict[str, Any]:
        number, name, kind, programs, born = self.entries[position].split("\t")
        entry = {"entity_number": int(number), "name": name, "type": kind, "programs": _items(programs)}
        return entry | ({"birth_dates": _items(born)} if born else {})

    def describe_name(self, name: int) -> dict[str, Any]:
        position, kind, spelling, _ = self.names[name].split("\t")
        return self.describe_entry(int(position)) | {"matched": spelling, "matched_on": kind}

    def wallet_owners(self, address: str) -> list[dict[str, Any]]:
        rows = (row.split("\t") for row in self.wallets.get(wallet_key(address), "").splitlines())
        return [
            self.describe_entry(int(position)) | {"matched": listed, "matched_on": "wallet", "currency": currency}
            for position, currency, listed in rows
        ]


def _items(text: str) -> list[str]:
    return text.split(";") if text else []
