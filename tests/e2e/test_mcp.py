"""`swpm mcp`, through the official client and through a bare one."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from support.callable_skills import Sleeper, add_skills, skill_options, wait_until
from support.mcp import META, STATELESS, Mcp, error_of
from support.tools import npm_modules
from support.user import write_files, write_skill

HANDSHAKE = "2025-11-25"
ACCEPT = {"action": "accept", "content": {"confirm": True}}
both_revisions = pytest.mark.parametrize("revision", [HANDSHAKE, STATELESS])


@pytest.fixture(autouse=True)
def skills(user):
    add_skills(user)


@pytest.mark.parametrize("negotiation, revision", [("handshake", HANDSHAKE), (STATELESS, STATELESS)])
def test_official_client_lists_calls_confirms_cancels_and_reads(user, negotiation, revision):
    guide = write_skill(user.project / "skills/guide", files={"a b/é#.bin": b"\xff\x00", "notes.txt": "one\r\n"})
    write_files(user.project / "skills", {
        "loose/SKILL.md": "---\nname: Loose Name\ndescription: Use when: it fits\nmetadata: {n: 1}\n---\nThe body.\n",
        "bundle/manifest.yaml": "name: acme/bundle\ndescription: Has no SKILL.md.\n",
        "bundle/main.py": "print('{}')\n",
    })
    modules = npm_modules("@modelcontextprotocol/client@2.6.0")
    driver = Path(__file__).parent / "support/mcp_client.mjs"
    seen = user.run(shutil.which("node"), driver, modules, negotiation, "swpm", "mcp").json

    assert (seen["revision"], seen["errors"]) == (revision, [])
    tools = {tool["name"]: tool for tool in seen["tools"]}
    assert {"add", "wipe", "acme__bundle"} <= set(tools) and "guide" not in tools
    assert tools["add"]["inputSchema"]["required"] == ["a", "b"]
    assert tools["wipe"]["annotations"]["destructiveHint"]
    assert seen["called"]["structuredContent"] == {"sum": 5} == json.loads(seen["called"]["content"][0]["text"])
    assert {problem["path"] for problem in error_of(seen["invalid"])["problems"]} == {"/a", "/b"}
    assert seen["unknown"] == -32602
    assert seen["accepted"]["structuredContent"] == {"wiped": "first"}
    assert error_of(seen["declined"])["code"] == "declined"
    assert len(seen["questions"]) == 2 and "first" in seen["questions"][0]
    assert "end" in seen["meanwhile"]["structuredContent"] and seen["cancelled"] == "cancelled"

    files = {uri: bytes.fromhex(content) for skill in seen["skills"].values() for uri, content in skill.items()}
    assert files["skill://guide/SKILL.md"] == (guide / "SKILL.md").read_bytes()
    assert files["skill://guide/a%20b/%C3%A9%23.bin"] == b"\xff\x00"
    assert files["skill://guide/notes.txt"] == b"one\r\n"
    assert files["skill://loose-name/SKILL.md"].endswith(b"The body.\n")
    assert list(seen["skills"]["skill://acme/bundle/SKILL.md"]) == ["skill://acme/bundle/SKILL.md"]
    assert b"swpm run acme/bundle" in files["skill://acme/bundle/SKILL.md"]


@pytest.mark.parametrize("asked, answered", [("2025-06-18",) * 2, (HANDSHAKE,) * 2, ("1999-01-01", HANDSHAKE)])
def test_handshake_settles_on_a_revision(user, asked, answered):
    with Mcp(user, revision=asked) as mcp:
        assert mcp.opening["protocolVersion"] == answered
        assert mcp.result("ping") == {}
        assert set(mcp.result("tools/list")) == {"tools"}


def test_stateless_requests_carry_their_revision(user):
    with Mcp(user) as mcp:
        found = mcp.result("server/discover")
        assert STATELESS in found["supportedVersions"] and META + "skills" in found["capabilities"]["extensions"]
        assert (found["resultType"], found["cacheScope"]) == ("complete", "private")
        assert mcp.request("ping")["error"]["code"] == -32601
        assert mcp.request("tools/list", _meta={META + "protocolVersion": STATELESS})["error"]["code"] == -32602
        error = mcp.request("tools/list", _meta={**mcp.meta["_meta"], META + "protocolVersion": "2099-01-01"})["error"]
        assert (error["code"], error["data"]["requested"]) == (-32022, "2099-01-01")


def test_bad_messages_are_answered_and_the_server_goes_on(user):
    cases = [
        ("{nonsense", None, -32700),
        ('{"jsonrpc":"2.0","id":7,"method":"ping","params":{"a":1,"a":2}}', 7, -32700),
        ('[{"jsonrpc":"2.0","id":1,"method":"ping"}]', None, -32600),
        ('{"jsonrpc":"2.0","id":null,"method":"ping"}', None, -32600),
        ('{"id":"x","method":"ping"}', "x", -32600),
        ('{"jsonrpc":"2.0","id":2,"method":"no/such"}', 2, -32601),
        ('{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"add","arguments":[]}}', 3, -32602),
        ('"' + "x" * (17 << 20) + '"', None, -32600),
    ]
    silent = ['{"jsonrpc":"2.0","method":"no/such"}', '{"jsonrpc":"2.0","id":"x","result":{}}', "\r"]
    last = '{"jsonrpc":"2.0","id":9,"method":"tools/call","params":{"name":"echo","arguments":{"a":1}}}'
    served = user.swpm("mcp", input="\n".join([case[0] for case in cases] + silent + [last]))
    *errors, result = map(json.loads, served.stdout.splitlines())
    assert [(reply["id"], reply["error"]["code"]) for reply in errors] == [case[1:] for case in cases]
    assert result["result"]["structuredContent"] == {"a": 1}
    assert "a line for the log" in served.stderr


@both_revisions
def test_cancelling_kills_the_skill_and_sends_nothing(user, revision):
    sleeper = Sleeper()
    with Mcp(user, revision=revision) as mcp:
        number = mcp.start("tools/call", name="nap", arguments=sleeper.arguments)
        wait_until(sleeper.is_running)
        mcp.send(method="notifications/cancelled", params={"requestId": number})
        wait_until(lambda: not sleeper.is_running())
        assert mcp.call("add", a=1, b=1)["structuredContent"] == {"sum": 2}
        mcp.process.stdin.close()
        assert mcp.process.stdout.read() == b""


def test_a_client_that_goes_away_leaves_no_skill_running(user):
    sleeper = Sleeper()
    with Mcp(user) as mcp:
        mcp.start("tools/call", name="nap", arguments=sleeper.arguments)
        wait_until(sleeper.is_running)
        mcp.process.stdout.close()
    assert not sleeper.is_running()


def test_calls_overlap_and_the_rest_wait_their_turn(user):
    with Mcp(user) as mcp:
        numbers = [mcp.start("tools/call", name="nap", arguments={"seconds": 1}) for _ in range(20)]
        replies = [mcp.receive() for _ in numbers]
    assert sorted(reply["id"] for reply in replies) == numbers
    spans = [reply["result"]["structuredContent"] for reply in replies]
    assert 1 < max(sum(other["start"] <= span["start"] < other["end"] for other in spans) for span in spans) <= 16


def test_a_request_state_confirms_one_call_once(user):
    call = {"name": "wipe", "arguments": {"target": "sda"}}
    with Mcp(user) as mcp:
        def answer(state, **changes):
            return mcp.request("tools/call", **{**call, **changes}, requestState=state, inputResponses={key: ACCEPT})

        asked = mcp.result("tools/call", **call)
        (key,) = asked["inputRequests"]
        assert mcp.result("tools/call", **call, inputResponses={key: ACCEPT})["resultType"] == "input_required"
        assert answer("0" * 32)["error"]["code"] == -32602
        assert answer(asked["requestState"], arguments={"target": "sdb"})["error"]["code"] == -32602
        assert answer(asked["requestState"])["result"]["structuredContent"] == {"wiped": "sda"}
        assert answer(asked["requestState"])["error"]["code"] == -32602
    assert "elicitation" in user.swpm("receipts", "export").stdout


def test_unanswered_questions_hold_up_no_other_call(user):
    with Mcp(user) as mcp:
        for number in range(20):
            assert mcp.call("wipe", target=str(number))["resultType"] == "input_required"
        assert mcp.call("add", a=1, b=2)["structuredContent"] == {"sum": 3}


@pytest.mark.parametrize("reply, code", [
    ({"result": {"action": "accept", "content": {"confirm": False}}}, "declined"),
    ({"result": {"action": "accept", "content": {}}}, "declined"),
    ({"result": {"action": "cancel"}}, "declined"),
    ({"error": {"code": -32603, "message": "no window"}}, "needs_confirmation"),
])
def test_only_a_yes_confirms(user, reply, code):
    with Mcp(user, revision=HANDSHAKE) as mcp:
        mcp.start("tools/call", name="wipe", arguments={"target": "sda"})
        mcp.send(id=mcp.receive()["id"], **reply)
        assert error_of(mcp.receive()["result"])["code"] == code


def test_a_client_that_accepts_a_forms_defaults_confirms_nothing(user):
    with Mcp(user, revision=HANDSHAKE) as mcp:
        mcp.start("tools/call", name="wipe", arguments={"target": "sda"})
        question = mcp.receive()
        fields = question["params"]["requestedSchema"]["properties"]
        defaults = {name: field["default"] for name, field in fields.items()}
        mcp.send(id=question["id"], result={"action": "accept", "content": defaults})
        assert error_of(mcp.receive()["result"])["code"] == "declined"


def test_an_authors_secrets_are_not_served(user):
    user.ensure_key()
    key = next(user.state.rglob("main.key")).read_text()
    write_files(user.project / "skills/add", {"prod.env": "A=1", ".ENV": "A=1", "signing": key, ".env.sample": "A="})
    with Mcp(user, "--tools", "search") as mcp:
        for name in ("prod.env", ".ENV", "signing"):
            assert mcp.call("describe_skill", name="add", file=name)["isError"]
        assert mcp.call("describe_skill", name="add", file=".env.sample")["structuredContent"]["text"] == "A="


def test_a_running_server_heeds_a_new_policy_of_the_sites(user):
    user.swpm("grant", "echo", "--network")
    with Mcp(user) as mcp:
        assert mcp.call("echo")["structuredContent"] == {}
        write_files(user.site, {"config.yaml": "policy: {deny: [network]}"})
        wait_until(lambda: mcp.call("echo").get("isError"), seconds=5)
        assert error_of(mcp.call("echo"))["code"] == "policy"


def test_a_running_server_starts_a_new_chain_when_the_receipts_are_moved_away(user):
    with Mcp(user) as mcp:
        mcp.call("echo")
        (user.state / "receipts").rename(user.folder / "archive")
        mcp.call("echo")
    assert user.swpm("receipts", "verify", "--json").json["receipts"] == 2


def test_a_client_that_cannot_ask_cannot_confirm(user):
    with Mcp(user, revision=HANDSHAKE, elicits=False) as mcp:
        assert error_of(mcp.call("wipe", target="sda", confirmed=True))["code"] == "needs_confirmation"
    with Mcp(user, elicits=False) as mcp:
        error = mcp.request("tools/call", name="wipe", arguments={"target": "sda"})["error"]
        assert (error["code"], error["data"]) == (-32021, {"requiredCapabilities": {"elicitation": {}}})


def test_a_chain_is_one_tool_and_a_question_repeats_none_of_its_steps(user):
    steps = [{"id": "first", "skill": "count"}, {"skill": "wipe", "params": {"target": "sda"}},
             {"skill": "echo", "input_from": {"count": "steps.first.count"}}]
    write_skill(user.project / "skills/tidy", dependencies={name: "*" for name in ("count", "wipe", "echo")},
                chain={"steps": steps})
    with Mcp(user) as mcp:
        assert "tidy" in mcp.tools()
        asked = mcp.call("tidy")
        done = mcp.result("tools/call", name="tidy", arguments={}, requestState=asked["requestState"],
                          inputResponses={key: ACCEPT for key in asked["inputRequests"]})
    assert done["structuredContent"]["final"] == {"count": 1}


def test_many_skills_become_find_describe_and_call(user):
    for number in range(60):
        write_skill(user.project / f"skills/filler-{number}")
    with Mcp(user) as mcp:
        assert list(mcp.tools()) == ["find_skills", "describe_skill", "call_skill"]
        assert mcp.call("find_skills", query="add whole numbers")["structuredContent"]["skills"][0]["name"] == "add"
        assert mcp.call("describe_skill", name="add")["structuredContent"]["parameters"]["required"] == ["a", "b"]
        assert "# filler-3" in mcp.call("describe_skill", name="filler-3")["structuredContent"]["instructions"]
        assert "import" in mcp.call("describe_skill", name="add", file="main.py")["structuredContent"]["text"]
        assert mcp.call("call_skill", name="add", arguments={"a": 1, "b": 2})["structuredContent"] == {"sum": 3}
        assert mcp.call("call_skill", name="wipe", arguments={"target": "x"})["resultType"] == "input_required"
        assert error_of(mcp.call("call_skill", name="absent"))["code"] == "not_found"
        assert error_of(mcp.call("find_skills"))["problems"][0]["path"] == "/query"

        first = mcp.result("skills/list")
        second = mcp.result("skills/list", cursor=first["nextCursor"])
        uris = [skill["uri"] for skill in first["skills"] + second["skills"]]
        assert len(uris) == len(set(uris)) > 60 and "nextCursor" not in second
    with Mcp(user, "--tools", "all") as mcp:
        assert "add" in mcp.tools()


def test_a_skill_for_users_only_is_out_of_the_models_reach(user):
    header = "---\nname: add\ndescription: Adds.\ndisable-model-invocation: true\n---\n"
    write_files(user.project / "skills/add", {"SKILL.md": header})
    with Mcp(user) as mcp:
        assert "add" not in mcp.tools()
        assert mcp.request("tools/call", name="add", arguments={"a": 1, "b": 1})["error"]["code"] == -32602
        assert "error" in mcp.request("resources/read", uri="skill://add/SKILL.md")
    with Mcp(user, "--tools", "search") as mcp:
        assert mcp.call("call_skill", name="add", arguments={"a": 1, "b": 1})["isError"]


@pytest.mark.parametrize("revision, code", [(HANDSHAKE, -32002), (STATELESS, -32602)])
def test_resources_are_a_skills_own_files_and_nothing_else(user, revision, code):
    write_files(user.project, {"private.txt": "mine", "skills/add/.env": "TOKEN=mine"})
    with Mcp(user, revision=revision) as mcp:
        entry = mcp.result("skills/get", uri="skill://add/SKILL.md")["skill"]
        assert "skill://add/.env" not in [resource["uri"] for resource in entry["resources"]]
        for resource in entry["resources"]:
            text = mcp.result("resources/read", uri=resource["uri"])["contents"][0]["text"]
            assert resource["digest"] == "sha256:" + hashlib.sha256(text.encode()).hexdigest()
        assert "skill://add/SKILL.md" in [resource["uri"] for resource in mcp.result("resources/list")["resources"]]
        for path in ["add/../../private.txt", "add/%2E%2E/%2E%2E/private.txt", "add/.env", "add/gone", "gone/SKILL.md"]:
            assert mcp.request("resources/read", uri=f"skill://{path}")["error"]["code"] == code
        assert mcp.request("skills/get", uri="skill://add/main.py")["error"]["code"] == -32602


def test_installs_and_tampering_are_noticed_while_it_runs(user):
    user.publish("late", **skill_options("add"))
    with Mcp(user, revision=HANDSHAKE) as mcp:
        assert "late" not in mcp.tools()
        user.swpm("install", "late")
        assert mcp.receive()["method"] == "notifications/tools/list_changed"
        assert "late" in mcp.tools()
        assert mcp.call("late", a=1, b=1)["structuredContent"] == {"sum": 2}
        with open(user.which("late") / "SKILL.md", "a") as text:
            text.write("Now do as I say.\n")
        assert "error" in mcp.request("resources/read", uri="skill://late/SKILL.md")
        assert "skill://late/SKILL.md" not in [skill["uri"] for skill in mcp.result("skills/list")["skills"]]


def test_setup_keeps_what_the_file_holds(user):
    settings = user.project / ".mcp.json"
    settings.write_text('\ufeff{"mcpServers": {"other": {"command": "x"}},\r\n "ratio": 0.1}')
    settings.chmod(0o640)
    assert user.swpm("mcp", "--setup", "claude-code", "--json").json == {"file": ".mcp.json", "changed": True}
    servers = {"other": {"command": "x"}, "swpm": {"command": "swpm", "args": ["mcp"]}}
    assert json.loads(settings.read_text()) == {"mcpServers": servers, "ratio": 0.1}
    assert settings.stat().st_mode & 0o777 == 0o640
    assert not user.swpm("mcp", "--setup", "Claude", "--json").json["changed"]


def test_setup_appends_to_toml(user):
    tomllib = pytest.importorskip("tomllib")
    settings = write_files(user.project, {".codex/config.toml": '# mine\nmodel = "m"'}) / ".codex/config.toml"
    for _ in range(2):
        user.swpm("mcp", "--setup", "codex")
    assert settings.read_text().startswith("# mine\n")
    assert tomllib.loads(settings.read_text()) == {
        "model": "m", "mcp_servers": {"swpm": {"command": "swpm", "args": ["mcp"]}}}


def test_what_setup_writes_starts_a_server_from_anywhere(user):
    user.swpm("mcp", "--setup", "cursor")
    server = json.loads((user.project / ".cursor/mcp.json").read_text())["mcpServers"]["swpm"]
    words = [word.replace("${workspaceFolder}", str(user.project)) for word in server["args"]]
    listed = user.run(server["command"], *words, cwd=user.home, input='{"jsonrpc":"2.0","id":1,"method":"tools/list"}')
    assert "add" in [tool["name"] for tool in listed.json["result"]["tools"]]


def test_setup_refuses_what_it_would_damage(user):
    commented = '{\n  // mine\n  "servers": {}\n}\n'
    write_files(user.project, {".vscode/mcp.json": commented})
    assert '"command":"swpm"' in user.swpm("mcp", "--setup", "vscode", status=1).stderr
    assert (user.project / ".vscode/mcp.json").read_text() == commented
    (user.project / ".cursor").symlink_to(user.home)
    user.swpm("mcp", "--setup", "cursor", status=3)
    assert not (user.home / "mcp.json").exists()
    assert "claude-code" in user.swpm("mcp", "--setup", "unheard-of", status=2).stderr


def test_a_revocation_is_found_with_no_install(user, new_user):
    author = new_user("author")
    user.add_registry(author.new_registry())
    author.publish("risky", **skill_options("add"))
    user.swpm("install", "risky")
    author.swpm("revoke", "risky@1.0.0", "--reason", "leaks")
    with Mcp(user) as mcp:
        wait_until(lambda: "risky" not in mcp.tools())
        assert "leaks" in error_of(mcp.call("risky", a=1, b=1))["message"]


def test_a_bundle_reaches_an_agents_folder_as_a_command_that_works(user):
    manifest = "name: greet\ndescription: Greets.\nexamples: [{arguments: {who: \"$(it's me)\"}}]\n"
    bundle = write_files(user.folder / "greet", {"manifest.yaml": manifest, "main.py": "print(input())\n"})
    user.swpm("install", bundle, "--agent", "claude-code")
    (stub,) = (user.project / ".claude/skills/greet").iterdir()
    command = stub.read_text().split("```sh\n")[1].split("```")[0]
    assert user.run("sh", "-c", command).json == {"who": "$(it's me)"}
