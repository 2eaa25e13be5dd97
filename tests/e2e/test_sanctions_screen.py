"""sanctions-screen on OFAC's real list: how much it finds, how often it is wrong, and its data package."""

import csv
import hashlib
import json
import random
import string
import sys

import pytest
from faker import Faker

from support.user import ROOT, User

SKILL = ROOT / "skills" / "sanctions-screen"
LOCALES = ["en_US", "en_GB", "es_ES", "es_MX", "pt_BR", "de_DE", "fr_FR", "it_IT", "pl_PL", "tr_TR"]
SIZES = [250, pytest.param(5000, marks=pytest.mark.slow)]


@pytest.fixture(scope="module")
def list_folder(shared_data, tmp_path_factory):
    maker = User(tmp_path_factory.mktemp("maker"))
    maker.run(SKILL / "make_list.py", shared_data / "ofac", "list", "--date", "2019-02-01")
    return maker.project / "list"


@pytest.fixture(scope="module")
def screen(list_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(SKILL)
        patch.setattr(sys, "dont_write_bytecode", True)
        from sanctions_screen import screen as module
    index = module.load_index(str(list_folder))
    return lambda **request: module.screen(index, request)


@pytest.fixture(scope="module")
def listed(shared_data):
    """Every main name and alias, with its entry's number, read apart from the skill's own parser."""
    names = []
    for file, column in (("sdn.csv", 1), ("alt.csv", 3)):
        with open(shared_data / "ofac" / file, newline="") as rows:
            names += [(int(row[0]), row[column]) for row in csv.reader(rows) if len(row) > 1]
    return names


def with_a_typo(name, chance):
    at, letter = chance.randrange(len(name)), chance.choice(string.ascii_lowercase)
    head, tail = name[:at], name[at:]
    return chance.choice(
        [head + letter + tail, head + tail[1:], head + letter + tail[1:], head + tail[1:2] + tail[0] + tail[2:]]
    )


def in_another_order(name, chance):
    words = name.replace(",", " ").split()
    return " ".join(chance.sample(words, len(words)))


@pytest.mark.unsanitized
@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("alter", [with_a_typo, in_another_order])
def test_finds_listed_names(screen, listed, alter, size):
    chance = random.Random(size)
    found = sum(
        number in [match["entity_number"] for match in screen(name=alter(name, chance)).get("matches", [])]
        for number, name in chance.sample(listed, size)
    )
    print(f"{alter.__name__}: found {found} of {size}")
    assert found >= 0.95 * size


@pytest.mark.unsanitized
@pytest.mark.parametrize("size", SIZES)
def test_flags_few_ordinary_names(screen, size):
    flagged = {}
    for locale in LOCALES:
        people = Faker(locale)
        people.seed_instance(size)
        flagged[locale] = sum(screen(name=people.name())["match_count"] > 0 for _ in range(size // 5))
    print(f"flagged of {size // 5} each: {flagged}")
    assert sum(flagged.values()) < 0.01 * len(LOCALES) * (size // 5)


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    ("request_", "name"),
    [
        ({"name": "Nicolás Maduro"}, "MADURO MOROS, Nicolas"),
        ({"name": "Alexander Lukashenko"}, "LUKASHENKA, Alyaksandr Hryhoryavich"),
        ({"name": "Aero Caribbean"}, "AEROCARIBBEAN AIRLINES"),
        ({"wallet": "149w62rY42aZBox8fGcmqNsXUzSStKeq8C"}, "KHORASHADIZADEH, Ali"),
    ],
)
def test_finds_parties_as_people_write_them(screen, request_, name):
    assert screen(**request_)["matches"][0]["name"] == name


@pytest.mark.unsanitized
def test_finds_every_address_that_the_files_hold(screen, shared_data):
    text = "".join((shared_data / "ofac" / name).read_text() for name in ("sdn.csv", "sdn_comments.csv"))
    addresses = [item.split()[1].strip('.;"') for item in text.split("Digital Currency Address - ")[1:]]
    assert len(addresses) > 100
    assert [address for address in addresses if screen(wallet=address)["status"] != "match"] == []


def test_the_list_is_published_installed_and_used_like_any_skill(user, list_folder, shared_data):
    def run(name):
        return user.swpm("run", "sanctions-screen", "--args", json.dumps({"name": name})).json

    user.swpm("install", "sanctions-screen@1.2")
    assert run("Jane Miller")["status"] == "inconclusive"
    user.ensure_key()
    user.swpm("publish", list_folder)
    user.swpm("install", "sanctions-list")
    assert run("Jane Miller")["status"] == "clear"
    result = run("Banco Nacinal de Cuba")
    assert (result["status"], result["matches"][0]["programs"]) == ("possible_match", ["CUBA"])
    sums = user.run("sha256sum", "sdn.csv", "alt.csv", "sdn_comments.csv", cwd=shared_data / "ofac").stdout
    assert result["list"]["digest"] == "sha256:" + hashlib.sha256(sums.encode()).hexdigest()
    assert result["list"]["date"] == "2019-02-01"


def test_make_list_names_what_is_missing_and_overwrites_nothing_else(user):
    (user.project / "notes.txt").write_text("mine")
    make = [SKILL / "make_list.py", "--date", "2027-01-02"]
    assert "lacks sdn.csv" in user.run(*make, ".", "out", status=1).stderr
    assert "holds other files" in user.run(*make, SKILL / "sample", ".", status=1).stderr
    assert [path.name for path in user.project.iterdir()] == ["notes.txt"]
