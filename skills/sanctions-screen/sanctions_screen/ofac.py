"""Reads OFAC's sdn.csv, alt.csv and sdn_comments.csv."""

import csv
import hashlib
import io
import re
from dataclasses import dataclass, field
from pathlib import Path

FILE_NAMES = ("sdn.csv", "alt.csv", "sdn_comments.csv")
REMARKS_CUT = 1000  # OFAC cuts remarks here, even inside an address, and puts the rest in the comments file.

_WALLET = re.compile(r"Digital Currency Address - (\w+)\s+([\w:]+)")
_WEAK_ALIAS = re.compile(r"[afn]\.k\.a\. '(.+?)'(?=;|\.?$)")
_BIRTH = re.compile(r"\bDOB ([^;]+?)\.?(?=;|$)")


class ListError(Exception):
    """The files are not a usable list."""


@dataclass
class Entry:
    number: int
    name: str
    type: str
    programs: list[str]
    remarks: str
    aliases: list[str] = field(default_factory=list)

    def wallets(self) -> list[tuple[str, str]]:
        return _WALLET.findall(self.remarks)

    def weak_aliases(self) -> list[str]:
        return _WEAK_ALIAS.findall(self.remarks)

    def birth_dates(self) -> list[str]:
        return _BIRTH.findall(self.remarks)


def read_files(folder: Path) -> dict[str, bytes]:
    """The three files by their lower-case names. OFAC serves them in upper case."""
    present = {path.name.lower(): path for path in folder.iterdir()}
    missing = [name for name in FILE_NAMES if name not in present]
    if missing:
        raise ListError(f"{folder} lacks {' and '.join(missing)}; all of {', '.join(FILE_NAMES)} are needed")
    return {name: present[name].read_bytes() for name in FILE_NAMES}


def digest(files: dict[str, bytes]) -> str:
    """What `sha256sum sdn.csv alt.csv sdn_comments.csv | sha256sum` prints."""
    listing = "".join(f"{hashlib.sha256(files[name]).hexdigest()}  {name}\n" for name in FILE_NAMES)
    return "sha256:" + hashlib.sha256(listing.encode()).hexdigest()


def _decode(data: bytes) -> str:
    try:
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def _rows(files: dict[str, bytes], name: str, columns: int) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(_decode(files[name]).rstrip("\x1a\r\n"), newline=""), strict=True)
    rows = []
    try:
        for row in (row for row in reader if "".join(row).strip()):
            if len(row) != columns or not row[0].strip().isdecimal():
                raise csv.Error(f"expected {columns} columns, the first a number; is the download whole?")
            rows.append((int(row[0]), ["" if cell.strip() == "-0-" else cell for cell in row]))
    except csv.Error as error:
        raise ListError(f"{name}, line {reader.line_num}: {error}") from None
    return rows


def parse(files: dict[str, bytes]) -> list[Entry]:
    entries = {
        number: Entry(
            number, row[1].strip(), row[2].strip().lower() or "entity", re.findall(r"[^][\s][^][]*", row[3]), row[11]
        )
        for number, row in _rows(files, "sdn.csv", 12)
    }
    if not entries:
        raise ListError("sdn.csv has no entries")
    cut = {number for number, entry in entries.items() if len(entry.remarks) == REMARKS_CUT}

    def entry_for(number: int) -> Entry:
        # Files fetched minutes apart can disagree. What any of them lists is listed.
        return entries.setdefault(number, Entry(number, "", "unknown", [], ""))

    for number, row in _rows(files, "alt.csv", 5):
        entry_for(number).aliases.append(row[3].strip())
    for number, row in _rows(files, "sdn_comments.csv", 2):
        entry_for(number).remarks += row[1]
        cut.discard(number)
    for number in sorted(cut):
        if not entries[number].remarks.endswith("."):
            raise ListError(f"sdn_comments.csv lacks the rest of entry {number}; fetch all three files on the same day")
    return list(entries.values())
