"""Git repositories of skills, and stand-ins for the servers that host them."""

import base64
import contextlib
import http.server
import subprocess
import threading
from pathlib import Path

from .user import write_files


def skill_md(name, body=""):
    return f"---\nname: {name}\ndescription: Does the work of {name}.\n---\n# {name}\n{body}"


def skills(*names):
    """The files of a repository with each name under skills/."""
    return {f"skills/{name}/SKILL.md": skill_md(name) for name in names}


class Repo:
    def __init__(self, user, files, name="team/tools", branch="main"):
        self.user, self.host = user, user.folder / "host"
        self.folder = self.host / name
        self.url = f"file://{self.folder}"
        self.folder.mkdir(parents=True)
        self.git("init", "-q", "-b", branch, "--template=")
        self.commit(files)

    def git(self, *arguments, **options):
        return self.user.git(*arguments, cwd=self.folder, **options).stdout.strip()

    def commit(self, files=None):
        write_files(self.folder, files or {})
        self.git("add", "-A")
        self.git("-c", "maintenance.auto=false", "commit", "-q", "--allow-empty", "-m", "Change")
        self.head = self.git("rev-parse", "HEAD")
        return self.head


def redirect(user, host, *prefixes):
    """Has the user's git take these addresses for the folder `host`, and reach nothing but folders."""
    user.env["GIT_ALLOW_PROTOCOL"] = "file"
    for prefix in prefixes:
        user.git("config", "--global", "--add", f"url.file://{host}/.insteadOf", prefix)


def use_local_ssh(user, host):
    """Replaces ssh with a script that serves the folder `host`. Returns the file that records its arguments."""
    log = user.folder / "ssh.log"
    script = f"""#!/bin/sh
echo "$@" >> '{log}'
for command; do :; done
cd '{host}' && exec sh -c "$(echo "$command" | sed "s| '/| '|")"
"""
    user.env["GIT_SSH_COMMAND"] = str(write_files(user.folder / "bin", {"ssh": script}) / "ssh")
    return log


class _GitHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass

    def translate_path(self, path):
        return str(Path(self.server.host) / path.partition("?")[0].lstrip("/"))

    def do_GET(self):
        if self.server.login and self.headers["Authorization"] != f"Basic {self.server.login}":
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="git"')
            self.end_headers()
        elif self.server.plain_files:
            super().do_GET()
        else:
            self.run_backend()

    do_POST = do_GET

    def run_backend(self):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": "/usr/bin:/bin",
            "GIT_PROJECT_ROOT": str(self.server.host),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
        }
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = subprocess.run(["git", "http-backend"], env=variables, input=body, capture_output=True).stdout
        self.wfile.write(b"HTTP/1.0 " + (b"404 Not Found" if answer.startswith(b"Status: 404") else b"200 OK"))
        self.wfile.write(b"\r\n" + answer)


@contextlib.contextmanager
def serve_over_http(host, login=None, plain_files=False):
    """Yields "127.0.0.1:PORT". `login` is "user:password"; `plain_files` is git's protocol for static servers."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), _GitHandler) as server:
        server.host, server.plain_files = host, plain_files
        server.login = login and base64.b64encode(login.encode()).decode()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def copy_project(source, other):
    """Gives the other user only what a project commits."""
    for name in ("swpm.yaml", "swpm.lock"):
        (other.project / name).write_bytes((source.project / name).read_bytes())


def installed(user):
    """The names in the project's own tier."""
    return sorted(skill["name"] for skill in user.swpm("list", "--json").json if skill["tier"] == "project")
