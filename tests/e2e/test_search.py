"""`swpm search` gives the same answers from the API, a plain web server and a folder."""

import json
from contextlib import nullcontext

import pytest
from support import registry_wire as wire
from support import servers
from support.registry_wire import Key, release
from support.user import User

ALICE, THIEF = Key(), Key()
SKILLS = {
    "pdf": "Reads, splits and merges documents.",
    "pdf-forms": "Fills in the fields of PDF forms.",
    "invoice-reader": "Extracts totals from invoices, on paper or as a PDF file.",
    "kubernetes-doctor": "Diagnoses failing clusters.",
    "fanyi": "把中文文档翻译成英文。",
    "gijiroku": "会議の議事録を作成します。",
    "colours": "Paints \x1b[31mterminals\x1b]0;title\x07 red.",
}


@pytest.fixture(scope="module")
def directory(tmp_path_factory):
    registry = wire.Registry.init(tmp_path_factory.mktemp("search") / "skills", "--open")
    releases = [release(ALICE, name, description=description) for name, description in SKILLS.items()]
    releases += [release(ALICE, "pdf", "2.0.0", description=SKILLS["pdf"]), release(ALICE, "pdf-spy")]
    assert registry.publish(ALICE, *releases) == "ok"
    assert registry.request(ALICE, "yank", "pdf", version="2.0.0") == "ok"
    assert registry.request(ALICE, "revoke", "pdf-spy", version="1.0.0", reason="spies") == "ok"
    assert registry.publish(THIEF, release(THIEF, "pdf-stolen")) == "ok"
    assert registry.request(THIEF, "key-revoke", f"key:{THIEF.text}", reason="stolen") == "ok"
    return registry.directory


@pytest.fixture(scope="module", params=["api", "static", "folder"])
def searcher(request, directory, tmp_path_factory):
    place = {"api": servers.serve(wire.PROGRAM, directory), "static": servers.static_server(directory)}
    with place.get(request.param, nullcontext()) as server:
        user = User(tmp_path_factory.mktemp("searcher"))
        user.add_registry(server.url if server else directory)
        yield user


def names(user, *words):
    return [each["name"] for each in user.swpm("search", "--json", *words).json]


def test_the_best_match_comes_first(searcher):
    for words, best in [
        ("fill form", "pdf-forms"),
        ("kube", "kubernetes-doctor"),
        ("kuberentes", "kubernetes-doctor"),
        ("INVOICES", "invoice-reader"),
        ("翻译", "fanyi"),
        ("議事録", "gijiroku"),
        ('totals" OR invoices:* ( &a=0#', "invoice-reader"),
    ]:
        assert names(searcher, words)[0] == best, words


def test_what_is_withdrawn_is_not_offered(searcher):
    results = searcher.swpm("search", "pdf", "--json").json
    assert [each["name"] for each in results] == ["pdf", "pdf-forms", "invoice-reader"]
    assert results[0] == {"name": "pdf", "version": "1.0.0", "description": SKILLS["pdf"]}
    assert names(searcher) == sorted(SKILLS)


def test_what_a_person_sees(searcher):
    shown = searcher.swpm("search", "pdf", "--limit", "1")
    assert shown.stdout.split()[3:5] == ["pdf", "1.0.0"] and "--limit shows more" in shown.stderr
    assert "Understood as `kubernetes`" in searcher.swpm("search", "kuberentes").stderr
    nothing = searcher.swpm("search", "zzzzzz")
    assert nothing.stdout == "" and "No skill in `team` matches" in nothing.stderr
    painted = searcher.swpm("search", "paints").stdout
    assert "terminals" in painted and "\x1b" not in painted and "\x07" not in painted


@pytest.mark.parametrize(
    "answer",
    [
        "403 '<Error>AccessDenied</Error>'",
        "200 '<html>a page for every path</html>'",
        f"""200 '{json.dumps({"total": 1, "results": [{"name": "a; reboot", "version": "1.0.0"}]})}'""",
    ],
)
def test_an_answer_that_is_no_search_result_gives_way_to_the_signed_catalog(user, directory, answer):
    with servers.static_server(directory, extra=f"location /api/ {{ return {answer}; }}") as server:
        user.add_registry(server.url)
        assert names(user, "invoice") == ["invoice-reader"]


def test_the_embedded_registry_needs_no_set_up(user):
    assert names(user, "sanctions")[0] == "sanctions-screen"
    assert "--limit" in user.swpm("search", "a", "--limit", "0", status=2).stderr


def test_a_static_catalog_is_fetched_once_for_each_state_of_the_log(user):
    registry = wire.Registry.init(user.folder / "skills", "--open")
    assert registry.publish(ALICE, release(ALICE, "pdf", description="Merges documents.")) == "ok"
    with servers.static_server(registry.directory) as server:
        user.add_registry(server.url)

        def fetches():
            return sum("/catalog/" in request for request in server.requests())

        assert names(user, "documents") == names(user, "merge") == names(user) == ["pdf"] and fetches() == 1
        (copy,) = (user.state / "cache/catalogs-v1").iterdir()
        copy.write_bytes(copy.read_bytes().replace(b"pdf", b"bad"))
        assert names(user, "documents") == ["pdf"] and fetches() == 2
        assert registry.publish(ALICE, release(ALICE, "scanner", description="Scans documents.")) == "ok"
        assert sorted(names(user, "documents")) == ["pdf", "scanner"]
