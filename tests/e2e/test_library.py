"""libswpm from C, the Python wheel, and the example programs, each in a process of its own."""

import json
import re
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.callable_skills import add_skills
from support.user import BUILD, ROOT, SANITIZED

LIBRARY = {"PKG_CONFIG_PATH": BUILD / "lib/pkgconfig", "LD_LIBRARY_PATH": BUILD / "lib"}
BINDING = {"PYTHONPATH": ROOT / "python", "SWPM_LIBRARY": BUILD / "lib/libswpm.so", "PYTHONDONTWRITEBYTECODE": 1}


@pytest.fixture(autouse=True)
def skills(user):
    add_skills(user)


def compile_c(user, source, *packages):
    flags = user.run("pkg-config", "--cflags", "--libs", "swpm", *packages, env=LIBRARY).stdout.split()
    sanitizers = ["-fsanitize=address,undefined"] if SANITIZED else []
    user.run("cc", "-Wall", "-Wextra", "-Werror", *sanitizers, source, *flags, "-o", user.folder / "program")
    return user.folder / "program"


def documented(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.fixture
def model():
    """Plays a model that makes one bad call, mends it, asks for a wipe, and reports the results that it was given."""
    turns = [("add", {"a": "2", "b": 3}), ("add", {"a": 2, "b": 3}), ("wipe", {"target": "sda"})]

    class Model(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            results = [message["content"] for message in body["messages"] if message["role"] == "tool"]
            offered = [tool["function"]["name"] for tool in body["tools"]]
            message = {"role": "assistant", "content": json.dumps({"offered": offered, "results": results})}
            for name, arguments in turns[len(results):][:1]:
                function = {"name": name, "arguments": json.dumps(arguments)}
                message["tool_calls"] = [{"id": f"call{len(results)}", "type": "function", "function": function}]
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def check_loop(user, model, *command, env):
    seen = user.run(*command, model, "scripted", "add two numbers, then erase the disk", env=env, input="y\n").json
    assert {"add", "wipe"} <= set(seen["offered"])
    assert "without the quotes" in seen["results"][0]
    assert [json.loads(result) for result in seen["results"][1:]] == [{"sum": 5}, {"wiped": "sda"}]


def test_threads_share_a_handle(user):
    step = {"skill": "add", "input_from": {"a": "host.a", "b": "host.b"}}
    (user.project / "swpm.yaml").write_text(json.dumps({"chains": {"plus": {"steps": [step]}}}))
    assert user.run(compile_c(user, ROOT / "tests/e2e/support/library_threads.c"), env=LIBRARY).text == ""
    user.swpm("receipts", "verify")


@pytest.mark.unsanitized
def test_it_exports_its_header_and_nothing_else(user):
    exported = user.run("nm", "-D", "--defined-only", "--just-symbols", BUILD / "lib/libswpm.so").stdout.split()
    assert set(exported) == set(re.findall(r"\b(swpm_\w+)\(", (ROOT / "include/swpm.h").read_text()))


def test_the_documented_c_program(user):
    source = user.folder / "main.c"
    source.write_text(documented("library.md", "c")[0])
    assert user.run(compile_c(user, source), env=LIBRARY).json[0]["name"] == "sanctions-screen"


def test_the_c_agent_loop(user, model):
    check_loop(user, model, compile_c(user, ROOT / "examples/agent_loop.c", "jansson", "libcurl"), env=LIBRARY)


@pytest.mark.unsanitized
def test_the_wheel_installs_and_runs_the_python_loop_by_itself(user, model):
    version = user.run("pkg-config", "--modversion", "swpm", env=LIBRARY).stdout.strip()
    user.run(sys.executable, ROOT / "python/make_wheel.py", BUILD, version, user.folder / "dist")
    (wheel,) = (user.folder / "dist").iterdir()
    user.run(sys.executable, "-m", "pip", "install", "--isolated", "--no-index", "--target", user.folder / "lib", wheel)
    alone = {"PYTHONPATH": user.folder / "lib", "PATH": "/usr/bin:/bin"}
    check_loop(user, model, sys.executable, ROOT / "examples/agent_loop.py", env=alone)
    assert "'/name'" in user.run(sys.executable, "-c", documented("library.md", "python")[0], env=alone).stdout
    shipped = "import swpm; print(swpm.Project().resolve('sanctions-screen')['path'])"
    assert user.run(sys.executable, "-c", shipped, env=alone).stdout.startswith(str(user.folder / "lib"))


@pytest.mark.unsanitized
def test_the_documented_move_from_skillware(user, real_repos):
    user.swpm("install", real_repos / "skillware/skills/monitoring/token_limiter")
    assert user.run(sys.executable, "-c", documented("skillware.md", "python")[-1], env=BINDING).stdout == "WARN\n"
