"""The API that reads, and how its database follows a registry."""

import json
import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest
from support import registry_wire as wire
from support.registry_wire import Key, release
from support.web import ask

ALICE, BOB = Key(), Key()
FAKETIME = "/usr/$LIB/faketime/libfaketime.so.1"


@pytest.fixture
def registry(tmp_path):
    return wire.Registry.init(tmp_path / "skills", "--open")


def found(directory, query=""):
    return [f"{each['name']}@{each['version']}" for each in ask(directory, f"/api/v1/search?{query}").json["results"]]


def package_of(registry, one):
    return registry.directory / f"packages/{one.details['package']}.swpkg"


def test_an_empty_registry_has_every_page(registry):
    for address in ("/", "/search", "/search?q=pdf", "/publishers", "/log"):
        assert "<h1>" in ask(registry.directory, address).text
    assert ask(registry.directory, "/api/v1/search").json == {"total": 0, "corrected": None, "results": []}


def test_a_skill_stands_at_the_release_that_an_install_would_choose(registry):
    versions = ("1.9.0", "1.10.0", "2.0.0-rc.1", "1.2.0")
    assert registry.publish(ALICE, *(release(ALICE, "pdf", version) for version in versions)) == "ok"
    assert found(registry.directory) == ["pdf@1.10.0"]
    assert registry.request(ALICE, "yank", "pdf", version="1.10.0", reason="drops pages") == "ok"
    assert registry.request(ALICE, "revoke", "pdf", version="1.9.0", reason="leaks") == "ok"
    assert found(registry.directory, "q=pdf") == ["pdf@1.2.0"]
    listed = ask(registry.directory, "/api/v1/versions/pdf").json["versions"]
    assert [(each["version"], each["state"], each.get("reason")) for each in listed] == [
        ("2.0.0-rc.1", "live", None),
        ("1.10.0", "yanked", "drops pages"),
        ("1.9.0", "revoked", "leaks"),
        ("1.2.0", "live", None),
    ]
    assert "swpm install pdf@2.0.0-rc.1" in ask(registry.directory, "/skills/pdf@2.0.0-rc.1").words
    for withdrawn, words in (("1.10.0", "was yanked"), ("1.9.0", "was revoked")):
        page = ask(registry.directory, f"/skills/pdf@{withdrawn}").words
        assert words in page and "swpm install" not in page
    assert registry.request(ALICE, "unyank", "pdf", version="1.10.0") == "ok"
    assert found(registry.directory) == ["pdf@1.10.0"]


def test_the_skills_of_a_revoked_key_leave_the_lists_and_keep_their_pages(registry):
    assert registry.publish(ALICE, release(ALICE, "pdf")) == registry.publish(BOB, release(BOB, "notes")) == "ok"
    assert found(registry.directory) == ["notes@1.0.0", "pdf@1.0.0"]
    assert registry.request(ALICE, "key-revoke", f"key:{ALICE.text}", reason="stolen") == "ok"
    assert found(registry.directory) == ["notes@1.0.0"] and found(registry.directory, "q=pdf") == []
    assert "with the key that signed it" in ask(registry.directory, "/skills/pdf").text
    assert "This key is revoked" in ask(registry.directory, f"/publishers/{quote(ALICE.text)}").text
    assert ask(registry.directory, "/api/v1/registry").json["publishers"] == 1


def test_words_and_dependents_are_those_of_the_latest_release(registry):
    first = release(ALICE, "report", description="Draws charts.", needs={"base": "^1"})
    assert registry.publish(ALICE, release(ALICE, "base"), first) == "ok"
    assert found(registry.directory, "q=charts") == found(registry.directory, "depends=base") == ["report@1.0.0"]
    assert registry.publish(ALICE, release(ALICE, "report", "2.0.0", description="Writes summaries.")) == "ok"
    assert found(registry.directory, "q=charts") == found(registry.directory, "depends=base") == []
    assert found(registry.directory, "q=summary") == ["report@2.0.0"]


def test_pages_of_a_list_cover_it_once_in_every_order(registry):
    names = [f"tool-{number:02}" for number in range(45)]
    assert registry.publish(ALICE, *(release(ALICE, name, description="Sorts mail.") for name in names)) == "ok"
    assert registry.publish(BOB, release(BOB, "other", description="Sorts mail.")) == "ok"
    mine, expected = f"publisher={quote(ALICE.text, safe='')}", [f"{name}@1.0.0" for name in names]
    for query in ("sort=name", "sort=newest", "q=mail", "q=mail&sort=newest"):
        pages = [found(registry.directory, f"{mine}&{query}&offset={offset}") for offset in (0, 20, 40, 60)]
        assert sum(pages, []) == (expected[::-1] if "newest" in query else expected), query
    assert "Page 3 of 3" in ask(registry.directory, "/search?q=mail&page=3").text

    newest = ask(registry.directory, "/api/v1/log?limit=30").json["entries"]
    older = ask(registry.directory, f"/api/v1/log?limit=30&before={newest[-1]['position']}").json["entries"]
    positions = [entry["position"] for entry in reversed(newest + older)]
    assert positions == list(range(len(wire.log_entries(registry.directory))))


def test_a_release_is_described_in_full(registry):
    one = release(ALICE, "pdf", description="Fills forms.", files={"notes/a.txt": b"abc"})
    assert registry.publish(ALICE, one) == "ok"
    answer = ask(registry.directory, "/api/v1/skills/PDF@1.0").json
    assert (answer["name"], answer["publisher"], answer["instructions"]) == ("pdf", ALICE.text, "Fills forms.")
    assert answer["content_digest"] == "tree1:" + one.details["content"]
    assert (registry.directory / answer["package"]).read_bytes() == one.package
    assert {"path": "notes/a.txt", "size": 3, "executable": False, "sha256": wire.sha256(b"abc")} in answer["files"]


@pytest.mark.parametrize(
    "address, status, words",
    [
        ("/api/v1/search?limit=0", 400, "`limit` must be"),
        ("/api/v1/search?offset=-1", 400, "`offset` must be"),
        ("/api/v1/search?sort=downloads", 400, "`sort` must be"),
        ("/api/v1/search?publisher=me", 400, "not a publisher's key"),
        ("/api/v1/search?q=" + "a" * 513, 400, "at most 512"),
        ("/api/v1/search?q=" + "a" * 5000, 414, "4096"),
        ("/api/v1/skills/pdf", 404, "no skill named `pdf`"),
        ("/api/v1/skills/../head", 404, "../head"),
        ("/api/v2/search", 404, "nothing at"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_what_is_wrong(registry, address, status, words):
    assert words in ask(registry.directory, address, status).json["error"]["message"]


def test_a_registry_that_is_restored_or_replaced_is_read_afresh(registry, tmp_path):
    private = {"SWPM_REGISTRY_PRIVATE": str(tmp_path / "replica")}

    def names(directory):
        return [each["name"] for each in ask(directory, "/api/v1/search?q=test", **private).json["results"]]

    assert registry.publish(ALICE, release(ALICE, "first")) == "ok"
    fork = wire.Registry(shutil.copytree(registry.directory, tmp_path / "fork"))
    shutil.copytree(registry.private, fork.private)
    assert registry.publish(ALICE, release(ALICE, "second")) == "ok"
    assert names(registry.directory) == ["first", "second"]
    assert names(fork.directory) == ["first"]
    assert fork.publish(ALICE, release(ALICE, "third")) == "ok"
    assert names(fork.directory) == ["first", "third"]
    assert names(registry.directory) == ["first", "second"]
    assert names(wire.Registry.init(tmp_path / "other").directory) == []


def test_a_damaged_package_is_passed_over_until_it_is_put_back(registry):
    old, new = release(ALICE, "pdf"), release(ALICE, "pdf", "2.0.0")
    assert registry.publish(ALICE, old, new) == "ok"
    package_of(registry, new).write_bytes(old.package)
    assert found(registry.directory) == ["pdf@1.0.0"]
    assert "missing or damaged" in ask(registry.directory, "/skills/pdf@2.0.0").text
    package_of(registry, new).unlink()
    package_of(registry, new).write_bytes(new.package)
    assert found(registry.directory) == ["pdf@2.0.0"]


def test_check_makes_a_damaged_database_again(registry):
    assert registry.publish(ALICE, release(ALICE, "pdf")) == "ok"
    assert found(registry.directory) == ["pdf@1.0.0"]
    (database,) = registry.private.glob("catalog-*.sqlite")
    database.write_bytes(b"not a database" * 100)
    failure = ask(registry.directory, "/api/v1/search", 500).json
    assert str(registry.private) not in json.dumps(failure)
    assert registry.publish(ALICE, release(ALICE, "csv")) == "ok"
    registry.admin("check")
    assert found(registry.directory) == ["csv@1.0.0", "pdf@1.0.0"]


def test_readers_that_come_together_see_each_release_once_it_is_acknowledged(registry):
    with ThreadPoolExecutor(6) as pool:
        for count in range(1, 4):
            assert registry.publish(ALICE, release(ALICE, f"tool-{count}")) == "ok"
            assert [len(each) for each in pool.map(found, [registry.directory] * 6)] == [count] * 6


def test_a_large_release_reads_the_same_from_its_note(registry):
    large = release(ALICE, "atlas", files={"maps.txt": bytes(2**21), "key.txt": b"legend"})
    assert registry.publish(ALICE, large, release(ALICE, "small")) == "ok"
    assert found(registry.directory) == ["atlas@1.0.0", "small@1.0.0"]
    (note,) = registry.private.glob("catalog-*-notes/*")
    addresses = ("/api/v1/skills/atlas", "/skills/atlas", "/skills/atlas?tab=files", "/files/atlas@1.0.0/key.txt")
    noted = [ask(registry.directory, address).text for address in addresses]
    for address, answer in zip(addresses, noted):
        note.write_text("[")
        assert ask(registry.directory, address).text == answer
    assert "legend" in noted[-1] and "too large" in ask(registry.directory, "/files/atlas@1.0.0/maps.txt").text

    package_of(registry, large).write_bytes(large.package[:-1] + b"?")
    assert ask(registry.directory, "/skills/atlas").text == noted[1]
    ask(registry.directory, "/files/atlas@1.0.0/key.txt", 500)


@pytest.mark.unsanitized
def test_a_long_wait_for_the_database_is_cut_into_requests(registry):
    """Under a clock that gains a second each time that it is read."""
    assert registry.publish(ALICE, *(release(ALICE, f"tool-{number:02}") for number in range(20))) == "ok"
    clock = {"LD_PRELOAD": FAKETIME, "FAKETIME": "+0 i1,0"}
    for _ in range(2):
        answer = ask(registry.directory, "/api/v1/search", 503, **clock)
        assert answer.headers["retry-after"] == "1" and answer.json["error"]["code"] == "catching_up"
    (database,) = registry.private.glob("catalog-*.sqlite")
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("SELECT count(*) FROM entries").fetchone()[0] > 10
    assert len(found(registry.directory)) == 20
