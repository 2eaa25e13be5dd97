"""Each installer's project, command, and what to clear before a run."""

import json
import os
import subprocess
import tempfile
import time

from support.tools import conda_tool, npm_modules
from support.user import BIN, User


def timed(command, cwd, env):
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        status = subprocess.call(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, stdout=output, stderr=output)
        elapsed = time.perf_counter() - start
        output.seek(0)
        assert status == 0, f"{command}: {output.read().decode()}"
    return elapsed * 1000


def discard(path, trash):
    """Moved, not deleted: freeing many files slows the file system for whoever runs next."""
    if path.exists():
        path.rename(os.path.join(tempfile.mkdtemp(dir=trash), "old"))


class Installer:
    copying = linking = ()

    def __init__(self, folder, url, wanted, authority=None):
        self.user = User(folder)
        self.project, self.cache = self.user.project, folder / "cache"
        self.user.env.update(DO_NOT_TRACK="1", NO_COLOR="1")
        if authority:
            self.user.env["SSL_CERT_FILE"] = authority
        self.set_up(url, wanted)

    def prepare(self, state, trash):
        """`state` is "cold", "restore", "warm" or "no-op"."""
        if state == "cold":
            (self.project / self.lock).unlink(missing_ok=True)
        if state in ("cold", "restore"):
            for cache in self.caches():
                discard(cache, trash)
        if state != "no-op":
            discard(self.project / self.prefix, trash)
            self.make_prefix()

    def caches(self):
        return [self.cache]

    def make_prefix(self):
        pass

    def run(self, flags=()):
        return timed([*self.command, *flags], self.project, self.user.environment())

    def installed_count(self):
        return sum("SKILL.md" in files for _, _, files in os.walk(self.project / self.prefix))


class Swpm(Installer):
    name, lock, prefix = "swpm", "swpm.lock", ".swpm"
    command = [BIN / "swpm", "install"]

    def set_up(self, url, wanted):
        self.cache = self.user.state / "cache"
        self.user.add_registry(f"{url}/swpm")
        self.user.swpm("install", *wanted)


class Bun(Installer):
    name, lock, prefix = "bun", "bun.lock", "node_modules"
    copying = ["--backend=copyfile"]

    def set_up(self, url, wanted):
        self.command = [npm_modules(self.name) / ".bin" / self.name, "install"]
        self.user.env["BUN_INSTALL_CACHE_DIR"] = self.cache
        authority = self.user.env.get("SSL_CERT_FILE")
        (self.project / ".npmrc").write_text(f"registry={url}/npm/\n" + f"cafile={authority}\n" * bool(authority))
        (self.project / "package.json").write_text(json.dumps({"dependencies": dict.fromkeys(wanted, "^1")}))


class Pnpm(Bun):
    name, lock = "pnpm", "pnpm-lock.yaml"
    copying = ["--package-import-method=copy"]

    def set_up(self, url, wanted):
        super().set_up(url, wanted)
        settings = {"storeDir": f"{self.cache}/store", "cacheDir": f"{self.cache}/meta", "updateNotifier": False}
        (self.project / "pnpm-workspace.yaml").write_text(json.dumps(settings))


class Uv(Installer):
    name, lock, prefix = "uv", "uv.lock", ".venv"
    copying = ["--link-mode=copy"]

    def set_up(self, url, wanted):
        self.command = [conda_tool("uv"), "sync"]
        self.user.env.update(UV_CACHE_DIR=self.cache, UV_DEFAULT_INDEX=f"{url}/simple/", UV_PYTHON="/usr/bin/python3")
        (self.project / "pyproject.toml").write_text(
            f'[project]\nname = "p"\nversion = "1"\nrequires-python = ">=3.11"\ndependencies = {json.dumps(wanted)}\n'
        )

    def caches(self):
        """Finding Python and making an environment are no part of installing, so uv is spared both."""
        return [path for path in self.cache.glob("*") if not path.name.startswith("interpreter")]

    def make_prefix(self):
        self.user.run(self.command[0], "venv", "--quiet")
