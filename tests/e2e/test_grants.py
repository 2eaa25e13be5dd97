"""Grants and secrets: how they are given, what they are keyed by, and how their lack is named."""

import json
import shlex
import socket
import subprocess
import urllib.request

import pytest

from support import tools
from support.running import call, class_skill, failure, receipts, script_skill, shell_skill, wait_until
from support.user import snapshot, write_files

SECRET = 'p@ss/"word"+42'
CAT = {"entry": "run", "files": {"run": "#!/bin/sh\ncat data/a.json\n"}}


def follow_hint(user, text):
    user.run(*shlex.split(text.split("run `")[1].split("`")[0]))


def test_what_a_manifest_asks_for_must_be_answered_and_more_needs_a_new_grant(user):
    write_files(user.project, {"data/a.json": "[1]"})
    user.publish("reader", "1.0.0", permissions={"read": ["data"]}, **CAT)
    user.swpm("install", "reader@1")
    error = failure(user, "reader", status=5)
    assert "read:data" in error["message"]
    assert call(user, "reader", {}, "--read", "data/a.json").json == [1]
    follow_hint(user, error["hint"])
    assert call(user, "reader").json == [1]

    user.publish("reader", "1.1.0", permissions={"read": ["data"], "network": True}, **CAT)
    user.swpm("update")
    assert user.swpm("grant", "reader", "--show", "--json").json["waiting"] == ["network"]
    assert failure(user, "reader", status=5)["message"].endswith(": network")
    user.swpm("grant", "reader", "--without", "network")
    assert call(user, "reader").json == [1]
    assert receipts(user)[-1]["grants"] == receipts(user, "grant")[-1]["grants"] == [f"read:{user.project}/data"]
    user.swpm("grant", "reader", "--revoke")
    call(user, "reader", status=5)


def test_grants_stay_with_one_project_and_one_publisher(user):
    user.publish("reader", **CAT)
    other = write_files(user.folder / "other", {"swpm.yaml": ""})
    for project in (user.project, other):
        user.swpm("install", "reader", cwd=project)
    before = snapshot(user.project)
    assert user.swpm("grant", "reader", "--network", "--json").json["granted"] == ["network"]
    assert snapshot(user.project) == before
    assert user.swpm("grant", "reader", "--show", "--json", cwd=other).json["granted"] == []
    user.swpm("remove", "reader")
    shell_skill(user, "reader", "cat")
    assert user.swpm("grant", "reader", "--show", "--json").json["granted"] == []


def test_a_site_grants_for_all_and_policy_can_deny(user):
    shell_skill(user, "echo", "cat", permissions={"network": True})
    who = user.swpm("grant", "echo", "--show", "--json").json["from"]
    for source, status in [("someone else", 5), (who, 0)]:
        write_files(user.site, {"config.yaml": json.dumps({"grants": {"echo": {"from": source, "network": True}}})})
        call(user, "echo", status=status)
    shell_skill(user, "plain", "cat")
    user.swpm("grant", "plain", "--network")
    write_files(user.site, {"config.yaml": "policy:\n  deny: [network, write]\n"})
    user.swpm("grant", "plain", "--write", "out", status=3)
    call(user, "plain", status=3)
    user.swpm("grant", "plain", "--revoke", "--network")
    call(user, "plain", {}, "--write", "out", status=3)
    call(user, "plain")


@pytest.mark.parametrize("make, body, flag", [
    (script_skill, "result = json.load(open('my data/a.json'))", "--read"),
    (script_skill, "result = open('report.txt', 'w').write('x')", "--write"),
    (script_skill, "import subprocess; result = subprocess.call(['true'])", "--exec true"),
    (script_skill, "result = [len(os.environ['TOKEN'])]", "--secret TOKEN"),
    (shell_skill, "cat data/a.json", "--read"),
])
def test_a_failure_names_the_grant_that_mends_it(user, make, body, flag):
    write_files(user.project, {"data/a.json": "[1]", "my data/a.json": "[1]"})
    user.env["TOKEN"] = SECRET
    make(user, "wanting", body, env_vars={"TOKEN": {"required": "TOKEN" in body}})
    error = failure(user, "wanting", status=5)
    assert error["code"] == "needs_grant" and flag in error["hint"]
    follow_hint(user, error["hint"])
    assert call(user, "wanting").stderr == ""


def test_an_answer_that_was_reached_without_a_file_is_no_success_until_the_user_accepts_it(user):
    write_files(user.project, {"docs/a.txt": "", "src/b.txt": ""})
    class_skill(user, "lister", "return [name for _, _, names in os.walk(arguments['in']) for name in names]")
    user.swpm("grant", "lister", "--read", "src")
    error = failure(user, "lister", {"in": "docs"}, status=5)
    assert (error["code"], error["result"]) == ("needs_grant", [])
    assert f"--read {user.project}/docs" in error["hint"]
    user.run(*shlex.split(error["hint"].split("; or `")[1].split("`")[0]))
    accepted = call(user, "lister", {"in": "docs"})
    assert (accepted.json, accepted.stderr) == ([], "")
    assert call(user, "lister", {"in": "src"}).json == ["b.txt"]
    assert "--read /etc" in call(user, "lister", {"in": "/etc"}).stderr


def test_a_refusal_is_noticed_after_many_files_that_were_granted(user):
    write_files(user.project, {f"{folder}/{n}": "" for folder in ("src", "docs") for n in range(100)})
    body = "from glob import glob; result = [open(path).read() for path in glob('src/*')] + glob('docs/*')"
    script_skill(user, "count", body)
    assert f"--read {user.project}/docs" in failure(user, "count", {}, "--read", "src", status=5)["hint"]


def test_a_folder_that_a_skill_only_puts_on_its_import_path_is_not_missed(user):
    script_skill(user, "hopeful", "sys.path[:0] = ['', os.path.dirname(sys.path[0])]; import csv; result = {}")
    assert call(user, "hopeful").stderr == ""


def test_without_takes_away_what_was_granted(user):
    write_files(user.project, {"out/kept": "kept"})
    body = "try: result = [open('out/kept', 'w').write('x')]\nexcept OSError: result = []"
    script_skill(user, "writer", body, permissions={"write": ["out"], "exec": ["true"]})
    user.swpm("grant", "writer")
    assert user.swpm("grant", "writer", "--without", "write", "--without", "exec", "--json").json["granted"] == []
    assert call(user, "writer").json == [] and (user.project / "out/kept").read_text() == "kept"
    user.swpm("grant", "writer", "--write", "other")
    call(user, "writer", status=5)


def quiet_opener(user, **manifest):
    body = "try: open(arguments['path'], arguments.get('mode', 'r')); result = [1]\nexcept OSError: result = []"
    script_skill(user, "opener", body, **manifest)


def test_a_write_into_a_folder_of_the_search_path_is_never_lost_in_silence(user):
    shared = write_files(user.folder / "shared", {"out/old": ""})
    quiet_opener(user)
    arguments = {"path": str(shared / "out/new"), "mode": "w"}
    user.swpm("grant", "opener", "--write", shared / "out")
    user.env["SWPM_PATH"] = shared
    error = failure(user, "opener", arguments, status=3)
    assert error["code"] == "protected_path" and f"`{shared}/out`" in error["message"]
    assert f"`{shared}`, a folder of SWPM_PATH" in error["message"]
    user.run(*shlex.split(error["hint"].split("`")[1]))
    error = failure(user, "opener", arguments, "--write", user.folder, status=5)
    assert f"to write `{shared}/out/new`" in error["message"] and "--write" not in error["hint"]
    user.run(*shlex.split(error["hint"].split("`")[1]))
    assert call(user, "opener", arguments).json == []


@pytest.mark.parametrize("kind, mode", [("read", "r"), ("write", "w")])
def test_granting_less_than_everything_accepts_no_refusal(user, kind, mode):
    write_files(user.project, {"data/a": "", "other/b": ""})
    quiet_opener(user, permissions={kind: ["/"]})
    arguments = {"path": "other/b", "mode": mode}
    user.swpm("grant", "opener", f"--{kind}", "data")
    # Grants that were stored before `--without` had a marker have just this form.
    stored = json.loads(next(user.state.rglob("grants/*.json")).read_text())
    assert (stored["version"], stored["grants"]["declined"]) == (1, [f"{kind}:/"])
    assert call(user, "opener", {"path": "data/a", "mode": mode}).json == [1]
    assert f"--{kind} {user.project}/other/b" in failure(user, "opener", arguments, status=5)["hint"]
    user.swpm("grant", "opener", "--without", kind)
    assert call(user, "opener", arguments).json == []
    user.swpm("grant", "opener", f"--{kind}", "data")
    call(user, "opener", arguments, status=5)


@pytest.mark.parametrize("flag, mode, target", [("--read", "r", "b"), ("--write", "w", "b"), ("--write", "w", "new")])
def test_a_link_out_of_a_granted_folder_is_reported(user, flag, mode, target):
    write_files(user.project, {"data/a": "", "other/b": ""})
    (user.project / "data/link").symlink_to(f"../other/{target}")
    quiet_opener(user)
    error = failure(user, "opener", {"path": "data/link", "mode": mode}, flag, "data", status=5)
    assert f"{flag} {user.project}/other/{target}" in error["hint"]
    script_skill(user, "remover", "result = [os.remove(os.path.abspath('data/link'))]")
    assert call(user, "remover", {}, "--write", "data").stderr == ""


def test_the_hint_for_a_folder_with_clones_allows_new_files_and_says_what_else(user):
    write_files(user.project, {"work/clone/.git/config": "", "work/my fork/.git/config": "", ".git/config": ""})
    quiet_opener(user)
    for path, folder in [("work/clone/.git/config", "work"), ("new.txt", ".")]:
        hint = failure(user, "opener", {"path": path, "mode": "w"}, "--write", folder, status=5)["hint"]
        assert "unless" not in hint
    hint = failure(user, "opener", {"path": "work/a.txt", "mode": "w"}, "--write", "work", status=5)["hint"]
    assert "hooks" in hint
    follow_hint(user, hint.split("unless")[1])
    assert call(user, "opener", {"path": "work/b.txt", "mode": "w"}).json == [1]


def test_following_a_hint_grants_only_what_its_message_named(user):
    write_files(user.project, {"data/a.json": "[1]"})
    shell_skill(user, "reader", "cat data/a.json", permissions={"read": ["data"]}, env_vars={"CLOUD_KEY": {}})
    follow_hint(user, failure(user, "reader", status=5)["hint"])
    assert user.swpm("grant", "reader", "--show", "--json").json["granted"] == [f"read:{user.project}/data"]


@pytest.mark.parametrize("lines", [3, 800])
def test_a_secret_of_many_lines_is_blanked_in_an_exception(user, lines):
    class_skill(user, "careless", "raise ValueError('cannot use ' + self.config['KEY'])")
    key = "\n".join(f"hidden-line-{n}" for n in range(lines))
    result = call(user, "careless", {}, "--secret", "KEY", "--json", env={"KEY": key}, status=1)
    assert "[secret KEY]" in result.json["error"]["message"] and "hidden-line" not in result.text


def test_a_missing_variable_is_reported(user):
    shell_skill(user, "needs", "cat", env_vars={"TOKEN": {"required": True}})
    shell_skill(user, "likes", "cat", env_vars={"TOKEN": {"required": False}})
    assert "--secret TOKEN" in call(user, "needs").stderr and call(user, "likes").stderr == ""
    assert "--secret TOKEN" in failure(user, "likes", {"error": "limit reached"})["hint"]


def test_a_skill_that_was_kept_off_the_network_cannot_pass_for_a_success(user):
    class_skill(user, "mask", """
        import socket
        try: socket.socket(socket.AF_INET6).close()  # As urllib3 does on import.
        except OSError: pass
        try: socket.create_connection(("127.0.0.1", arguments["port"]))
        except (OSError, KeyError): return {"masked": False}
        return {"masked": True}""")
    call(user, "mask")
    with socket.create_server(("127.0.0.1", 0)) as server:
        arguments = {"port": server.getsockname()[1]}
        error = failure(user, "mask", arguments, status=5)
        assert call(user, "mask", arguments, "--offline").json == {"masked": False}
        follow_hint(user, error["hint"])
        assert call(user, "mask", arguments).json == {"masked": True}
        assert call(user, "mask", arguments, "--dry-run").json == {"masked": False}


def reversed_secret(user, source, **options):
    """A skill can disguise a secret, which is how these tests see that it arrived."""
    class_skill(user, "holder", "assert self.config['KEY'] == os.environ['KEY']; return self.credential('KEY')[::-1]")
    return call(user, "holder", {}, "--secret", f"KEY={source}", **options)


@pytest.mark.parametrize("source", ["env", "env:OTHER", "file:key.txt", "command:printenv OTHER | cat"])
def test_secrets_come_from_each_source(user, source):
    write_files(user.project, {"key.txt": f"\ufeff{SECRET}\r\n"})
    assert reversed_secret(user, source, env={"KEY" if source == "env" else "OTHER": SECRET}).json == SECRET[::-1]


@pytest.mark.parametrize("source, status, cause", [
    ("file:absent", 1, "absent"), ("command:exit 3", 1, "status 3"), ("command:true", 1, "empty"),
    ("vault:secret/a#b", 1, "VAULT_ADDR"), ("vault:secret", 2, "MOUNT/PATH#KEY"), (SECRET, 2, "needs a source"),
])
def test_a_secret_that_cannot_be_had_stops_the_call(user, source, status, cause):
    text = reversed_secret(user, source, status=status).text
    assert cause in text and "KEY" in text and SECRET not in text


def test_a_secret_goes_to_its_skill_and_nowhere_else(user):
    body = """
        import urllib.parse
        key = os.environ.get("KEY", "")
        print(key, json.dumps(key), file=sys.stderr)
        result = {key: ["?k=" + urllib.parse.quote(key, safe="")], "mode": os.environ.get("MODE"), "given": arguments}
        assert not arguments, key"""
    for name in ("leaky", "other"):
        script_skill(user, name, body, env_vars={"KEY": {}, "SWPM_SIGNING_KEY": {}})
    user.env["KEY"] = SECRET
    user.swpm("grant", "leaky", "--env", "MODE=visible")
    assert user.swpm("grant", "leaky", "--json").json["granted"] == ["env:MODE", "secret:KEY"]
    leaked, crashed = call(user, "leaky"), call(user, "leaky", {"crash": 1}, status=1)
    assert leaked.json == {"[secret KEY]": ["?k=[secret KEY]"], "mode": "visible", "given": {}}
    assert "word" not in leaked.text + crashed.text and "AssertionError: [secret KEY]" in crashed.stderr
    assert call(user, "other").json == {"": ["?k="], "mode": None, "given": {}}
    assert not [path for path, (content, _) in snapshot(user.state).items() if b"p@ss" in content]


@pytest.fixture
def vault(user):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        address = f"127.0.0.1:{spare.getsockname()[1]}"
    server = user.start(tools.conda_tool("vault"), "server", "-dev", "-dev-no-store-token", "-dev-root-token-id=root",
                        f"-dev-listen-address={address}", stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def post(path, body):
        request = urllib.request.Request(f"http://{address}/v1/{path}", json.dumps(body).encode())
        request.add_header("X-Vault-Token", "root")
        try:
            return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).status
        except OSError:
            return None

    try:
        wait_until(lambda: post("secret/data/team/my%20mail", {"data": {"key": SECRET}}), 120)
        wait_until(lambda: post("sys/mounts/org/kv", {"type": "kv-v2"}))
        wait_until(lambda: post("org/kv/data/a", {"data": {"key": "nested mount"}}))
        user.env |= {"VAULT_ADDR": f"http://{address}/", "VAULT_TOKEN": "root"}
        yield
    finally:
        server.kill()
        server.wait()


@pytest.mark.unsanitized
def test_secrets_come_from_a_real_vault(user, vault):
    source = "vault:secret/team/my mail#key"
    assert reversed_secret(user, source).json == SECRET[::-1]
    assert reversed_secret(user, "vault:org/kv//a#key").json == "nested mount"[::-1]
    assert "no key `other`" in reversed_secret(user, "vault:secret/team/my mail#other", status=1).stderr
    assert "no secret `absent`" in reversed_secret(user, "vault:secret/absent#key", status=1).stderr
    assert "vault login" in reversed_secret(user, source, status=1, env={"VAULT_TOKEN": "wrong"}).stderr
    write_files(user.home, {".vault-token": "root\n"})
    assert reversed_secret(user, source, env={"VAULT_TOKEN": None}).json == SECRET[::-1]
