"""What is shipped: an installed prefix, the Debian packages, the manual pages and the completions."""

import os
import pty
import re
import select
import shutil
import subprocess

import pytest

from support.user import BIN, BUILD, ROOT, write_files

pytestmark = pytest.mark.unsanitized
PROGRAMS = {"swpm": 1, "swpm-registry": 8}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Installed over what an older release left, and then moved."""
    folder = tmp_path_factory.mktemp("installed")
    write_files(folder / "first/share/swpm/skills", {"sanctions-screen/stale.py": "", "ours/notes": ""})
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"], check=True, capture_output=True,
                   umask=0o022)
    return (folder / "first").rename(folder / "with space")


def help_of(user, *command):
    """The subcommands and the flags that --help lists."""
    text = user.run(*command, "--help").stdout.split("\nExamples:")[0].split("\nUsage:")[1]
    return re.findall(r"^  ([a-z][a-z-]*)(?:  |$)", text, re.M), re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", text, re.M)


def install_run_and_audit(user, prefix):
    user.env["PATH"] = f"{prefix}/bin:/usr/bin:/bin"
    assert user.which("sanctions-screen").is_relative_to(prefix)
    user.swpm("install", "sanctions-screen@1.2")
    arguments = write_files(user.folder, {"arguments.json": '{"name": "Jane Example"}'}) / "arguments.json"
    assert "matches" in user.swpm("run", "sanctions-screen", "--args", f"@{arguments}").json
    user.swpm("audit")


def test_an_installed_prefix_works_wherever_it_is_moved(user, prefix):
    install_run_and_audit(user, prefix)
    assert not (prefix / "share/swpm/skills/sanctions-screen/stale.py").exists()
    assert (prefix / "share/swpm/skills/ours/notes").exists()
    assert [path for path in prefix.rglob("*") if not path.stat().st_mode & 0o004] == []


def test_dev_install_takes_a_relative_prefix_and_lists_what_to_remove(user):
    subprocess.run([ROOT / "dev", "install", "local"], cwd=user.folder, check=True, capture_output=True)
    prefix = user.folder / "local"
    install_run_and_audit(user, prefix)
    user.run("xargs", "-d", "\n", "rm", input=(prefix / "share/doc/swpm/installed-files").read_text())
    assert [path for path in prefix.rglob("*") if not path.is_dir()] == []


def test_no_installed_program_depends_on_the_checkout(prefix):
    for program in (prefix / "bin").iterdir():
        assert str(BUILD).encode() not in program.read_bytes()


@pytest.mark.parametrize("program", PROGRAMS)
def test_the_manual_covers_every_command_and_flag(user, prefix, program):
    section = PROGRAMS[program]
    pages = prefix / f"share/man/man{section}"
    commands, _ = help_of(user, program)
    assert len(commands) > 8
    assert {page.stem for page in pages.iterdir()} == {program, *(f"{program}-{command}" for command in commands)}
    for command in commands:
        page = (pages / f"{program}-{command}.{section}").read_text().replace("\\-", "-")
        subcommands, flags = help_of(user, program, command)
        flags += [flag for subcommand in subcommands for flag in help_of(user, program, command, subcommand)[1]]
        assert [word for word in subcommands + flags if word not in page] == [] and "--json" in flags
    problems = user.run("mandoc", "-Tlint", "-Wwarning", *pages.iterdir(), status=None).text.splitlines()
    assert [problem for problem in problems if "missing date" not in problem] == []


def bash_offers(user, prefix, line):
    script = 'source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); "_$1"; echo "${COMPREPLY[@]}"'
    words = line.split(" ")
    completions = prefix / "share/bash-completion/completions" / words[0]
    return user.run("bash", "-c", script, "-", completions, *words).stdout.split()


def fish_offers(user, prefix, line):
    script = prefix / f"share/fish/vendor_completions.d/{line.split()[0]}.fish"
    result = user.run("fish", "--no-config", "-c", "source $argv[1]; complete -C $argv[2]", script, line)
    return [offer.split("\t")[0] for offer in result.stdout.splitlines()]


def zsh_offers(user, prefix, line):
    """Presses Tab in a real zsh, whose `compadd` also prints what it matched."""
    write_files(user.home, {".zshrc": """
        fpath=("$FUNCTIONS" $fpath); autoload compinit; compinit -u -C; PS1=ready:; unsetopt beep
        compadd() {
            local -a offers
            if [[ " $* " != *" -"[OAD]" "* ]]; then builtin compadd -O offers "$@"; print -r " <<${offers[*]}>>"; fi
            builtin compadd "$@"
        }
        finish() { zle complete-word; print finished; exit }; zle -N finish; bindkey '^I' finish
    """})
    ours, theirs = pty.openpty()
    shell = user.start("zsh", "-d", "-i", stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True,
                       env={"FUNCTIONS": prefix / "share/zsh/site-functions", "TERM": "vt100"})
    seen = b""
    for marker, keys in ((b"ready:", f"{line}\t"), (b"finished", "")):
        while marker not in seen:
            assert select.select([ours], [], [], 60)[0], seen
            seen += os.read(ours, 4096)
        os.write(ours, keys.encode())
    shell.kill()
    shell.wait()
    os.close(ours)
    os.close(theirs)
    return " ".join(re.findall("<<(.*?)>>", seen.decode())).split()


@pytest.mark.parametrize("offers", [bash_offers, zsh_offers, fish_offers])
def test_completions_follow_the_help(user, prefix, offers):
    for line in ("swpm", "swpm-registry", "swpm key", "swpm --json registry"):
        assert set(offers(user, prefix, f"{line} ")) == set(help_of(user, *line.split())[0])
    flags = {*help_of(user, "swpm", "registry", "add")[1], "--help"}
    assert set(offers(user, prefix, "swpm registry add team --")) == flags
    assert set(offers(user, prefix, "swpm fin")) == {"find"}
    assert "--help" not in offers(user, prefix, "swpm tools --for --")


def test_an_unknown_shell_is_named(user):
    assert "bash, zsh or fish" in user.swpm("completions", "csh", status=2).stderr


@pytest.mark.parametrize("program", [*sorted(BIN.glob("swpm*")), BUILD / "lib/libswpm.so"], ids=lambda path: path.name)
def test_programs_are_hardened(user, program):
    facts = user.run("readelf", "-W", "--dynamic", "--program-headers", "--syms", program).stdout
    flags = "Flags:.* NOW" if program.suffix == ".so" else "Flags:.* NOW.* PIE"
    for fact in (flags, "GNU_RELRO", r"GNU_STACK.* RW ", "__stack_chk_fail", r"__\w+_chk\b"):
        assert re.search(fact, facts), fact
    assert "RUNPATH" not in facts and "RPATH" not in facts


@pytest.mark.slow
def test_the_packages_work_unpacked_and_name_what_they_load(user):
    packages = user.folder / "packages"
    subprocess.run([ROOT / "dev", "package", packages], check=True)
    assert sorted(package.name.split("_")[0] for package in packages.iterdir()) == ["libswpm-dev", "libswpm0", "swpm"]
    [package] = packages.glob("swpm_*")
    depends = user.run("dpkg-deb", "--field", package, "Depends").stdout
    assert [name for name in ("libc6 (", "libcurl4", "libgit2-", "git", "python3") if name not in depends] == []
    user.run("dpkg-deb", "--extract", package, user.folder / "root")
    shutil.rmtree(packages)
    install_run_and_audit(user, user.folder / "root/usr")
