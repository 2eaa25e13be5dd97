"""A person with a home and a working folder of their own, who runs the real programs."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
BUILD = Path(os.environ.get("SWPM_TEST_BUILD", ROOT / "build"))
BIN = BUILD / "bin"
SANITIZED = BUILD.name == "build-asan"
SHARED_DATA = ROOT.parent / "shared" / "data"
SANITIZER_STATUS = 99


class Result:
    def __init__(self, process):
        self.status, self.stdout, self.stderr = process.returncode, process.stdout, process.stderr
        self.text = self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout)


class User:
    """`home` is $HOME, `state` is $SWPM_HOME, `site` stands for /etc/swpm, and commands start in `project`."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home, self.project, self.site = self.folder / "home", self.folder / "project", self.folder / "site"
        self.state = self.home / "swpm"
        for path in (self.home, self.project, self.folder / "tmp"):
            path.mkdir(parents=True)
        self.env = {
            "PATH": f"{BIN}:/usr/bin:/bin",
            "HOME": str(self.home),
            "TMPDIR": str(self.folder / "tmp"),
            "SWPM_HOME": str(self.state),
            "SWPM_SITE_DIR": str(self.site),
            "PIP_NO_INDEX": "1",
            "PIP_CONFIG_FILE": "/dev/null",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_AUTHOR_NAME": "test",
            "GIT_AUTHOR_EMAIL": "test@example.org",
            "GIT_COMMITTER_NAME": "test",
            "GIT_COMMITTER_EMAIL": "test@example.org",
            "ASAN_OPTIONS": f"exitcode={SANITIZER_STATUS}",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_STATUS}:print_stacktrace=1",
        }

    def environment(self, changes=None):
        """A value of None unsets."""
        return {name: str(value) for name, value in {**self.env, **(changes or {})}.items() if value is not None}

    def run(self, *command, status=0, cwd=None, env=None, input="", timeout=300):
        """Asserts the exit status, unless it is None."""
        words = [str(word) for word in command]
        result = Result(
            subprocess.run(
                words,
                cwd=cwd or self.project,
                env=self.environment(env),
                input=input,
                timeout=timeout,
                capture_output=True,
                encoding="utf-8",
                errors="surrogateescape",
            )
        )
        assert result.status != SANITIZER_STATUS, result.text
        assert status in (None, result.status), f"{' '.join(words)} exited with {result.status}:\n{result.text}"
        return result

    def swpm(self, *arguments, **options):
        return self.run("swpm", *arguments, **options)

    def registry(self, *arguments, **options):
        return self.run("swpm-registry", *arguments, **options)

    def git(self, *arguments, **options):
        return self.run("git", *arguments, **options)

    def start(self, *command, cwd=None, env=None, **options):
        return subprocess.Popen(
            [str(word) for word in command], cwd=cwd or self.project, env=self.environment(env), **options
        )

    def which(self, name, **options):
        return Path(self.swpm("which", name, **options).stdout.rstrip("\n"))

    def ensure_key(self):
        if not getattr(self, "has_key", False):
            self.swpm("key", "new", "main", "--no-passphrase")
        self.has_key = True

    def add_registry(self, location, name="team"):
        self.swpm("registry", "add", name, location, "--yes")

    def new_registry(self, name="team"):
        """An open folder registry that this user has added."""
        folder = self.folder / f"registry-{name}"
        self.registry("init", folder, "--open")
        self.add_registry(folder, name)
        return folder

    def publish(self, name, version="1.0.0", *, to=None, **skill):
        """Writes a skill (see write_skill) and publishes it. Returns its folder."""
        self.ensure_key()
        folder = write_skill(self.folder / "sources" / version / name, name, version=version, **skill)
        self.swpm("publish", folder, *(["--registry", to] if to else []))
        return folder


def write_files(folder, files):
    """`files` maps paths to text or bytes. One that starts with "#!" is made executable."""
    for path, content in files.items():
        target = Path(folder) / path
        target.parent.mkdir(parents=True, exist_ok=True)
        data = content.encode() if isinstance(content, str) else content
        target.write_bytes(data)
        target.chmod(0o755 if data.startswith(b"#!") else 0o644)
    return Path(folder)


def write_skill(folder, name=None, *, description=None, files=None, **manifest):
    """A SKILL.md folder, with a manifest.yaml when there are further keys."""
    name = name or Path(folder).name
    description = json.dumps(description or f"Does the work of {name}.")
    skill = {"SKILL.md": f"---\nname: {name.split('/')[-1]}\ndescription: {description}\n---\n# {name}\n"}
    if manifest or "/" in name:
        skill["manifest.yaml"] = json.dumps({"name": name, **manifest}, indent=2) + "\n"
    return write_files(folder, {**skill, **(files or {})})


def snapshot(folder, ignore=(".git",)):
    """Every file below `folder`, with its bytes and whether it is executable."""
    return {
        str(path.relative_to(folder)): (path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in Path(folder).rglob("*")
        if path.is_file() and not set(path.relative_to(folder).parts) & set(ignore)
    }


def visible_state(user):
    """The project's files, with the installed copies and without swpm's records."""
    return {**snapshot(user.project, ignore=(".swpm",)), **snapshot(user.project / ".swpm/skills")}
