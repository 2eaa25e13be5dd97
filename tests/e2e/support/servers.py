"""Real web servers on loopback: plain nginx over a folder, and a registry under each server that we configure."""

import os
import pwd
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

WEB_SERVERS = ("lighttpd", "apache", "nginx")
START_SECONDS = 30
APACHE_MODULES = "mpm_event authz_core authz_user authn_core authn_file auth_basic alias cgid env headers".split()


@dataclass
class Server:
    url: str  # With no closing slash.
    port: int
    folder: Path  # Holds its configuration and logs.
    process: subprocess.Popen

    def requests(self) -> list[str]:
        """What nginx has answered so far, each as "GET /head 200"."""
        return (self.folder / "access.log").read_text().splitlines()

    def errors(self) -> str:
        return (self.folder / "error.log").read_text(errors="replace")

    def kill(self) -> None:
        """Ends the server and its workers at once, as a crash would."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _program(name: str) -> str:
    path = shutil.which(name, path=os.environ.get("PATH", "") + ":/usr/sbin")
    assert path, f"{name} is not installed"
    return path


def _wait_until_listening(process: subprocess.Popen, address: tuple[str, int] | str, log: Path) -> None:
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with socket.socket(socket.AF_UNIX if isinstance(address, str) else socket.AF_INET) as probe:
            if probe.connect_ex(address) == 0:
                return
        time.sleep(0.005)
    raise AssertionError(f"{process.args} did not start:\n{log.read_text()}")


@contextmanager
def _running(
    command: Sequence[str | Path], folder: Path, address: tuple[str, int] | str, env: dict[str, str] | None = None
) -> Iterator[subprocess.Popen]:
    log = folder / "error.log"
    with log.open("ab") as output:
        process = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, env=env, start_new_session=True
        )
    try:
        _wait_until_listening(process, address, log)
        yield process
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Not under pytest's folder, which other users cannot enter and whose paths are too long for a socket."""
    with tempfile.TemporaryDirectory(prefix="swpm-web-", ignore_cleanup_errors=True) as name:
        os.chmod(name, 0o755)
        yield Path(name)


def _nginx_command(
    folder: Path, listen: str, server_block: str, log: bool = True, upstream: str = ""
) -> list[str | Path]:
    temporary = " ".join(f"{kind}_temp_path {folder};" for kind in "client_body fastcgi proxy uwsgi scgi".split())
    (folder / "nginx.conf").write_text(
        f"""
        daemon off; master_process off; pid {folder}/nginx.pid; error_log stderr;
        events {{ worker_connections 1024; }}
        http {{
            {temporary}
            log_format short '$request_method $request_uri $status';
            access_log {f"{folder}/access.log short" if log else "off"};
            sendfile on; keepalive_requests 1000000;
            {upstream}
            server {{ listen {listen}; {server_block} }}
        }}"""
    )
    return [_program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]


def self_signed(folder: Path) -> tuple[Path, Path]:
    """A certificate for 127.0.0.1, and its key."""
    certificate, key = folder / "certificate.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -days 2"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    command = [*request.split(), *extensions.split(), "-out", str(certificate), "-keyout", str(key)]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@contextmanager
def static_server(
    root: Path, *, extra: str = "", tls: tuple[Path, Path] | None = None, port: int = 0, log: bool = True
) -> Iterator[Server]:
    """Plain nginx over `root`. `extra` joins its `server` block, and `tls` is a certificate and its key."""
    port = port or free_port()
    block = f'root "{root}"; {extra}'
    if tls:
        block += f'ssl_certificate "{tls[0]}"; ssl_certificate_key "{tls[1]}";'
    with scratch_folder() as folder:
        command = _nginx_command(folder, f"127.0.0.1:{port}{' ssl http2' if tls else ''}", block, log)
        with _running(command, folder, ("127.0.0.1", port)) as process:
            yield Server(f"{'https' if tls else 'http'}://127.0.0.1:{port}", port, folder, process)


@contextmanager
def serve(
    program: Path, directory: Path, *arguments: str, port: int = 0, env: dict[str, str] | None = None
) -> Iterator[Server]:
    """`swpm-registry serve`, where `program` is swpm-registry."""
    port = port or free_port()
    command = [program, "serve", directory, "--listen", f"127.0.0.1:{port}", *arguments]
    with scratch_folder() as folder:
        environment = {**(os.environ if env is None else env), "TMPDIR": str(folder)}
        with _running(command, folder, ("127.0.0.1", port), environment) as process:
            yield Server(f"http://127.0.0.1:{port}", port, folder, process)


@contextmanager
def load_balancer(*replicas: Server) -> Iterator[Server]:
    """nginx in front of them, as docs/replicas.md configures it."""
    port = free_port()
    manual = (Path(__file__).parents[3] / "docs/replicas.md").read_text()
    location = manual[manual.index("location / {") :].split("}")[0] + "}"
    upstream = "upstream replicas {" + "".join(f"server 127.0.0.1:{each.port};" for each in replicas) + "}"
    with scratch_folder() as folder:
        command = _nginx_command(folder, f"127.0.0.1:{port}", location, upstream=upstream)
        with _running(command, folder, ("127.0.0.1", port)) as process:
            yield Server(f"http://127.0.0.1:{port}", port, folder, process)


def _lighttpd_command(folder: Path, port: int, extra: str) -> list[str | Path]:
    (folder / "lighttpd.conf").write_text(
        f"""
        server.bind = "127.0.0.1"
        server.port = {port}
        server.document-root = "/nonexistent"
        server.upload-dirs = ("{folder}")
        {extra}
        include "{folder}/swpm.conf"
        """
    )
    return [_program("lighttpd"), "-D", "-f", folder / "lighttpd.conf"]


def _apache_command(folder: Path, port: int, extra: str) -> list[str | Path]:
    modules = "\n".join(f"LoadModule {name}_module /usr/lib/apache2/modules/mod_{name}.so" for name in APACHE_MODULES)
    (folder / "apache.conf").write_text(
        f"""
        {modules}
        ServerRoot {folder}
        ServerName localhost
        Listen 127.0.0.1:{port}
        User nobody
        Group nogroup
        StartServers 1
        PidFile apache.pid
        ScriptSock {folder}/cgid.socket
        ErrorLog error.log
        DocumentRoot {folder}/empty
        <Directory />
            Require all denied
        </Directory>
        Include swpm.conf
        {extra}
        """
    )
    (folder / "empty").mkdir()
    return [_program("apache2"), "-DFOREGROUND", "-f", folder / "apache.conf"]


def _hand_to_nobody(program: Path, directory: Path, folder: Path) -> Path:
    """Apache never runs a CGI as root. Gives `nobody` the folder that holds the registry, and a copy of the program."""
    nobody = pwd.getpwnam("nobody")
    for path in (directory.parent, *directory.parent.rglob("*")):
        os.lchown(path, nobody.pw_uid, nobody.pw_gid)
    return Path(shutil.copy(program, folder))


@contextmanager
def registry_server(kind: str, program: Path, directory: Path, *, base: str = "", extra: str = "") -> Iterator[Server]:
    """A registry under one of WEB_SERVERS, configured by `swpm-registry config`. `extra` joins the configuration.

    "nginx-fastcgi" is nginx with the program as a FastCGI. For Apache, keep the registry in a scratch_folder()."""
    port = free_port()
    with scratch_folder() as folder, ExitStack() as stack:
        if kind == "apache" and os.geteuid() == 0:
            program = _hand_to_nobody(program, directory, folder)
        gateway = str(folder / "gateway.socket")
        configure = [program, "config", kind.removesuffix("-fastcgi"), directory, "--path", base or "/"]
        text = subprocess.run([*configure, "--socket", gateway], check=True, stdout=subprocess.PIPE).stdout
        (folder / "swpm.conf").write_bytes(text)
        if kind == "lighttpd":
            command = _lighttpd_command(folder, port, extra)
        elif kind == "apache":
            command = _apache_command(folder, port, extra)
        else:
            if kind == "nginx":
                backend = [_program("fcgiwrap"), "-f", "-c", "4", "-s", f"unix:{gateway}"]
            else:
                backend = [_program("spawn-fcgi"), "-n", "-s", gateway, "--", str(program)]
            stack.enter_context(_running(backend, folder, gateway))
            command = _nginx_command(folder, f"127.0.0.1:{port}", f"{extra} include {folder}/swpm.conf;")
        process = stack.enter_context(_running(command, folder, ("127.0.0.1", port)))
        yield Server(f"http://127.0.0.1:{port}{base}", port, folder, process)
