"""One suite for every web server that we configure, at the top of a site and under a path."""

import base64
import hashlib
import re
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from urllib.parse import urlsplit

import pytest
from support import registry_wire as wire
from support import servers
from support.registry_wire import Key, Requests, release
from support.user import ROOT, snapshot
from support.web import PROGRAM, fetch

SETUPS = [(kind, base) for kind in servers.WEB_SERVERS for base in ("", "/team/skills.v1")]
SETUPS += [("nginx-fastcgi", "/skills"), ("serve", "")]
ALICE = Key()


@dataclass
class Site:
    registry: wire.Registry
    url: str
    base: str

    def submit(self, body, **headers):
        return fetch(f"{self.url}/api/v1/submit", "POST", body, headers)

    def signed(self, *releases):
        return Requests.following(self.registry.directory).publish(ALICE, *releases)


@pytest.fixture(scope="module")
def new_registry():
    with ExitStack() as folders:
        yield lambda: wire.Registry.init(folders.enter_context(servers.scratch_folder()) / "the skills", "--open")


@pytest.fixture(scope="module", params=SETUPS, ids=lambda setup: setup[0] + setup[1].replace("/", "-"))
def site(request, new_registry):
    kind, base = request.param
    registry = new_registry()
    assert registry.publish(ALICE, release(ALICE, "first", files={"a b/100%?#é.txt": b"odd name"})) == "ok"
    if kind == "serve":
        running = servers.serve(PROGRAM, registry.directory)
    else:
        running = servers.registry_server(kind, PROGRAM, registry.directory, base=base)
    with running as server:
        yield Site(registry, server.url, base)
        assert not re.search("Sanitizer|runtime error|swpm-registry: ", server.errors()), server.errors()


def test_a_skill_goes_from_author_to_user_and_is_revoked(site, new_user):
    author, user = new_user("author"), new_user("user")
    author.add_registry(site.url)
    noise = hashlib.shake_128(b"larger than nginx takes by default").digest(1_200_000)
    source = author.publish("acme/ledger", description="Balances books.", files={"noise.bin": noise})

    command = re.search(r"swpm (registry add .*)", fetch(site.url + "/").words).group(1)
    user.swpm(*command.split())
    assert user.swpm("search", "balancing", "--json").json[0]["name"] == "acme/ledger"
    user.swpm("install", "acme/ledger")
    assert snapshot(user.which("acme/ledger")) == snapshot(source)

    author.swpm("revoke", "acme/ledger@1.0.0", "--reason", "cooks them")
    assert "cooks them" in fetch(f"{site.url}/skills/acme/ledger").text
    late = new_user("late")
    late.add_registry(site.url)
    assert "revoked" in late.swpm("install", "acme/ledger@1.0.0", status=3).stderr


def test_the_links_of_a_page_work(site):
    origin = site.url.removesuffix(site.base) if site.base else site.url
    page = fetch(f"{site.url}/skills/first?tab=files")
    assert "default-src 'none'" in page.headers["content-security-policy"]
    links = {link.replace("&amp;", "&") for link in re.findall(r'(?:href|src|action)="(/[^"]*)"', page.text)}
    answers = {link: fetch(origin + link) for link in links}
    assert {link: answer.status for link, answer in answers.items()} == dict.fromkeys(links, 200)
    assert all(link.startswith(site.base + "/") for link in links)
    assert any(b"odd name" in answer.body for answer in answers.values())
    assert fetch(site.url).status in (200, 301)
    missing = fetch(f"{site.url}/skills/absent")
    assert missing.status == 404 and "no skill named" in missing.text


def test_the_web_server_gives_out_the_files_and_never_an_old_head(site):
    for number in range(2):
        assert fetch(f"{site.url}/head").body == (site.registry.directory / "head").read_bytes()
        new = release(ALICE, "files", f"1.0.{number}")
        assert site.submit(site.signed(new)).status in (200, 201)
    head, package = fetch(f"{site.url}/head"), fetch(f"{site.url}/packages/{new.details['package']}.swpkg")
    assert head.body == (site.registry.directory / "head").read_bytes() and package.body == new.package
    assert "content-security-policy" not in head.headers, "the program served it"
    assert head.headers["cache-control"] == "no-cache" and "max-age=31536000" in package.headers["cache-control"]
    assert fetch(f"{site.url}/checkpoint").headers["content-type"].startswith("text/plain")
    absent = fetch(f"{site.url}/packages/{'0' * 64}.swpkg")
    assert absent.status == 404 and "max-age" not in absent.headers.get("cache-control", "")


def test_no_address_yields_a_key_or_the_database(site):
    assert fetch(f"{site.url}/api/v1/search").status == 200
    private = [path for path in site.registry.private.iterdir() if path.suffix in (".key", ".sqlite")]
    assert {path.suffix for path in private} == {".key", ".sqlite"}
    folder = "the%20skills.private"
    for path in private:
        for way in (
            "", "../", f"../{folder}/", f"root/../../{folder}/", f"root/%2e%2e/%2e%2e/{folder}/",
            f"packages/a/..%2f..%2f..%2f{folder}/", f"assets/../../{folder}/", "files/first@1.0.0/../../",
        ):  # fmt: skip
            answer = fetch(f"{site.url}/{way}{path.name}")
            assert answer.status in (400, 403, 404) and path.read_bytes()[:80] not in answer.body, way
    assert fetch(f"{site.url}/root/").status in (403, 404)


def test_a_chunked_upload_is_taken_and_repeating_it_is_harmless(site):
    body = site.signed(release(ALICE, "chunked"))
    assert site.submit(iter([body[:100], body[100:]])).status in (200, 201)
    assert site.submit(body).status in (200, 201)
    assert wire.published(site.registry.directory).count("chunked@1.0.0") == 1


def test_unsigned_cut_off_and_oversized_uploads_change_nothing(site):
    before = (site.registry.directory / "head").read_bytes()
    bad = release(ALICE, "refused")
    body = site.signed(bad)
    for upload in (b"", bad.package, body[:-1]):
        answer = site.submit(upload)
        assert 400 <= answer.status < 500 and answer.json["error"]["message"]
    assert site.submit(None, **{"Content-Length": str(2**32)}).status == 413

    address = urlsplit(site.url)
    with socket.create_connection((address.hostname, address.port)) as connection:
        start = f"POST {site.base}/api/v1/submit HTTP/1.1\r\nHost: a\r\nContent-Length: {len(body)}\r\n\r\n"
        connection.sendall(start.encode() + body[:-10])
        connection.shutdown(socket.SHUT_WR)
        assert b" 20" not in connection.recv(12)
    assert fetch(f"{site.url}/api/v1/skills/refused").status == 404
    assert (site.registry.directory / "head").read_bytes() == before


def test_a_query_is_never_taken_for_the_program_s_arguments(site):
    """A CGI server passes the words of a query with no "=" as arguments."""
    assert "Just published" in fetch(f"{site.url}/?--help").text


@pytest.mark.parametrize("kind", servers.WEB_SERVERS)
def test_the_manual_s_password_settings_guard_files_pages_and_publishing(kind, new_registry, user):
    registry = new_registry()
    passwords = registry.directory.with_name("passwords")
    passwords.write_text(f"ann:{{SHA}}{base64.b64encode(hashlib.sha1(b'sesame').digest()).decode()}\n")
    settings = re.search(rf"```{kind}\n(.*?)```", (ROOT / "docs/web-servers.md").read_text(), re.DOTALL).group(1)
    extra = re.sub(r"/etc/\w+/skills.htpasswd", str(passwords), settings)
    with servers.registry_server(kind, PROGRAM, registry.directory, base="/skills", extra=extra) as server:
        for path in ("/head", "/checkpoint", "/root/1", f"/index/{'0' * 64}", "/", "/api/v1/search"):
            assert fetch(server.url + path).status == 401, path
        assert fetch(f"{server.url}/api/v1/submit", "POST", b"").status == 401
        (user.home / ".netrc").write_text("machine 127.0.0.1 login ann password sesame\n")
        user.add_registry(server.url)
        user.publish("pdf")
        assert user.swpm("search", "pdf", "--json").json[0]["name"] == "pdf"


SITE_ROOT = {
    "nginx": 'root "{0}"; location ~ key$ {{ }}',
    "lighttpd": 'server.document-root := "{0}"',
    "apache": 'DocumentRoot "{0}"\n<Location "/">\nRequire all granted\n</Location>',
}


@pytest.mark.parametrize("kind", servers.WEB_SERVERS)
def test_a_site_that_gives_out_the_folder_above_gives_out_no_key(kind, new_registry):
    registry = new_registry()
    root = registry.directory.parent
    (root / "welcome.key").write_text("the site's own")
    extra = SITE_ROOT[kind].format(root)
    with servers.registry_server(kind, PROGRAM, registry.directory, base="/skills", extra=extra) as server:
        origin = server.url.removesuffix("/skills")
        assert fetch(f"{origin}/welcome.key").status == fetch(f"{server.url}/head").status == 200
        keys = list(registry.private.glob("*.key"))
        assert len(keys) == 2
        for key in keys:
            for folder in ("the%20skills.private", "the%20skills%2eprivate", "/the%20skills.private/."):
                assert fetch(f"{origin}/{folder}/{key.name}").status in (403, 404), folder


def test_apache_keeps_a_password_that_the_whole_site_asks_for(new_registry):
    registry = new_registry()
    guard = '<Location "/">\nAuthType Basic\nAuthName site\nAuthUserFile /dev/null\nRequire valid-user\n</Location>'
    extra = f"{guard}\nInclude swpm.conf"  # Of two sections the later one wins, so ours has to come last.
    with servers.registry_server("apache", PROGRAM, registry.directory, base="/skills", extra=extra) as server:
        assert [fetch(server.url + path).status for path in ("/head", "/api/v1/search")] == [401, 401]


def test_a_private_folder_that_is_elsewhere_is_passed_on(new_registry, monkeypatch):
    """Apache gives a CGI none of its own environment."""
    registry = new_registry()
    monkeypatch.setenv("SWPM_REGISTRY_PRIVATE", str(registry.private.rename(registry.directory.with_name("vault"))))
    with servers.registry_server("apache", PROGRAM, registry.directory) as server:
        assert fetch(f"{server.url}/api/v1/registry").json["mirror"] is False
