"""swpm find: by keyword, by meaning, and through an embeddings endpoint."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from support.finding import ToolE, needs_vectors
from support.user import write_files, write_skill

SKILLS = {
    "forecast": "Reports rain, wind and temperature for a city.",
    "ledger": "Records invoices, payments and taxes.",
    "kitchen": "Suggests recipes and plans meals.",
    "cluster": "Rolls out Kubernetes deployments.",
    "honyaku": "日本語の文書を翻訳します。也可以翻译中文合同。",
}


@pytest.fixture
def skills(user):
    for name, description in SKILLS.items():
        write_skill(user.project / "skills" / name, description=description)
    return user.project / "skills"


def found(user, *words):
    return [skill["name"] for skill in user.swpm("find", "--json", *words).json]


@pytest.mark.parametrize("words, name", [
    ("recording an invoice", "ledger"), ("kuber", "cluster"), ("kubernetse", "cluster"), ("翻訳", "honyaku"),
    ("合同", "honyaku"), ("FORECAST", "forecast"), ('"recipes" AND (meals*', "kitchen"),
])
def test_keywords(user, skills, words, name):
    assert found(user, words)[0] == name


@needs_vectors
@pytest.mark.parametrize("words, name", [
    ("will there be snow or thunderstorms", "forecast"), ("what should I cook for dinner", "kitchen"),
])
def test_meaning_finds_a_skill_that_shares_no_word(user, skills, words, name):
    assert found(user, words)[0] == name


@needs_vectors
def test_words_run_together_in_a_name(user, skills):
    write_skill(skills / "horoscopereader", description="Does it.")
    assert found(user, "my horoscope for today")[0] == "horoscopereader"


def test_use_when_and_examples_count_for_and_not_for_against(user):
    skills = user.project / "skills"
    write_skill(skills / "aa", description="Works on deeds.", not_for=["notarising deeds"])
    write_skill(skills / "bb", description="Works on deeds.")
    write_skill(skills / "cc", use_when=["a zeppelin is late"], examples=[{"arguments": {"bird": "albatross"}}])
    assert found(user, "deeds")[:2] == ["aa", "bb"]
    assert found(user, "notarising deeds")[0] == "bb"
    assert found(user, "zeppelin")[0] == found(user, "albatross")[0] == "cc"


def test_output(user, skills):
    [best] = user.swpm("find", "-k", "1", "--json", "rain", "or", "taxes", "wind").json
    assert best.pop("score") > 0
    assert best == {"name": "forecast", "version": None, "description": SKILLS["forecast"], "tool": None,
                    "path": str(skills / "forecast")}
    assert user.swpm("find", "rain").stdout.splitlines()[1].split(None, 1) == ["forecast", SKILLS["forecast"]]
    assert found(user, "qqqzzz") == found(user, "?") == []
    assert "swpm search qqqzzz" in user.swpm("find", "qqqzzz").stderr
    user.swpm("find", status=2)
    user.swpm("find", "-k", "0", "rain", status=2)


def test_the_index_follows_edits_installs_and_removals(user, skills):
    assert found(user, "xylophonist") == []
    write_skill(skills / "ledger", description="Pays a xylophonist.")
    assert found(user, "xylophonist") == ["ledger"]
    user.new_registry()
    user.publish("band", description="Hires a zzyzx.")
    user.swpm("install", "band")
    assert found(user, "zzyzx") == ["band"]
    user.swpm("remove", "band")
    assert found(user, "zzyzx") == []


def test_what_no_model_may_use_is_not_found(user, skills):
    write_files(skills, {"mine/SKILL.md": "---\ndescription: zzyzx\ndisable-model-invocation: true\n---\n"})
    user.new_registry()
    for name in ("taken", "withdrawn"):
        user.publish(name, description="zzyzx")
    user.swpm("install", "taken", "withdrawn")
    assert sorted(found(user, "zzyzx")) == ["taken", "withdrawn"]
    write_skill(skills / "taken", description="zzyzx too")
    user.swpm("revoke", "withdrawn@1.0.0", "--reason", "leaks")
    user.swpm("update", status=None)
    assert found(user, "zzyzx") == []
    user.swpm("allow", "taken")
    assert found(user, "zzyzx") == ["taken"]


@pytest.mark.parametrize("damage", [
    lambda data: b"", lambda data: data[:5000], lambda data: bytes(len(data) - 48) + data[-48:],
    lambda data: data[:4096] + b"\xff" * (len(data) - 4144) + data[-48:],
])
def test_a_damaged_index_is_made_again(user, skills, damage):
    before = found(user, "rain")
    [index] = (user.state / "cache" / "find").iterdir()
    index.write_bytes(damage(index.read_bytes()))
    assert found(user, "rain") == before


def test_a_cache_that_cannot_be_written(user, skills):
    write_files(user.state, {"cache/find": "in the way"})
    assert found(user, "rain")[0] == "forecast"


class Embeddings(BaseHTTPRequestHandler):
    """A model to which "brolly" means rain. It answers out of order, as the protocol allows."""

    def do_POST(self):
        question = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], question))
        data = [{"index": i, "embedding": [3, 0.1] if "brolly" in text or "rain" in text else [0.1, 2]}
                for i, text in enumerate(question["input"])]
        body = self.server.answer or json.dumps({"data": data[::-1]}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint(user):
    with HTTPServer(("127.0.0.1", 0), Embeddings) as server:
        server.seen, server.answer = [], None
        server.settings = f"embeddings: {{url: 'http://127.0.0.1:{server.server_port}/v1', model: m, key-env: KEY}}\n"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        user.env["KEY"] = "secret"
        yield server
        server.shutdown()


def test_an_endpoint_gives_meaning_and_hears_of_each_skill_once(user, skills, endpoint):
    write_files(user.site, {"config.yaml": endpoint.settings})
    assert found(user, "brolly") == ["forecast"]
    assert {(path, key, question["model"]) for path, key, question in endpoint.seen} == {
        ("/v1/embeddings", "Bearer secret", "m")}
    endpoint.seen.clear()
    write_skill(skills / "new", description="Newer.")
    assert found(user, "brolly") == ["forecast"]
    assert [question["input"] for _, _, question in endpoint.seen] == [["brolly"], ["new: Newer."]]


def test_a_damaged_cache_of_embeddings_is_made_again(user, skills, endpoint):
    write_files(user.site, {"config.yaml": endpoint.settings})
    write_files(user.state, {"cache/find/embeddings-1.db": "no database " * 100})
    assert found(user, "brolly") == ["forecast"]
    endpoint.seen.clear()
    assert user.swpm("find", "brolly").stderr == "" and len(endpoint.seen) == 1


def test_no_task_leaves_the_machine_offline_or_on_a_projects_word(user, skills, endpoint):
    write_files(user.project, {"swpm.yaml": endpoint.settings})
    user.swpm("find", "rain", status=None)
    (user.project / "swpm.yaml").unlink()
    write_files(user.site, {"config.yaml": endpoint.settings})
    assert found(user, "--offline", "rain")[0] == "forecast"
    assert endpoint.seen == []


@pytest.mark.parametrize("answer", [b"<html>", b'{"data": []}', b'{"data": [{"embedding": [0, 0]}]}'])
def test_a_broken_endpoint_is_reported_and_passed_over(user, skills, endpoint, answer):
    write_files(user.site, {"config.yaml": endpoint.settings})
    endpoint.answer = answer
    result = user.swpm("find", "rain")
    assert "forecast" in result.stdout and "without the embeddings endpoint" in result.stderr


def test_a_misspelt_setting_is_named(user):
    write_files(user.site, {"config.yaml": "embeddings: {url: x, modle: y}\n"})
    error = user.swpm("find", "rain", status=1).stderr
    assert "modle" in error and "config.yaml" in error


@needs_vectors
@pytest.mark.unsanitized
@pytest.mark.parametrize("every", [6, pytest.param(1, marks=pytest.mark.slow)])
def test_recall_on_toole(user, shared_data, every):
    outcomes = ToolE(shared_data, user).ask(every)
    assert sum(rank <= 5 for _, rank in outcomes) / len(outcomes) >= 0.66
