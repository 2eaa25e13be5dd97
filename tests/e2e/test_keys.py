"""Signing keys: making, choosing, unlocking and rotating them, and their exchange with minisign."""

import os
import pty

import pytest
from support.packages import Package, secret_key_text
from support.user import write_skill

PASSPHRASE = {"SWPM_KEY_PASSPHRASE": "correct horse"}


def new_key(user, name, **options):
    return user.swpm("key", "new", name, "--json", *([] if options else ["--no-passphrase"]), **options).json


def signer(user, *flags, **options):
    write_skill(user.project / "a", version="1.0.0")
    user.swpm("build", "a", "-o", "a.swpkg", *flags, **options)
    return Package((user.project / "a.swpkg").read_bytes()).publisher


def test_the_first_key_signs_until_another_is_chosen(user):
    first, second = new_key(user, "Zed"), new_key(user, "ada")
    assert signer(user) == first["public_key"]
    assert signer(user, "--key", "ada") == signer(user, "--key", second["path"]) == second["public_key"]
    user.swpm("key", "default", "ada")
    assert [(key["name"], key["default"]) for key in user.swpm("key", "list", "--json").json] == [
        ("ada", True),
        ("zed", False),
    ]
    assert os.stat(first["path"]).st_mode & 0o777 == 0o600
    assert os.stat(os.path.dirname(first["path"])).st_mode & 0o777 == 0o700


def test_a_key_is_never_replaced(user):
    key = new_key(user, "main")
    assert "already have" in user.swpm("key", "new", "main", "--no-passphrase", status=1).stderr
    assert "already have" in user.swpm("key", "import", "main", "-", input=secret_key_text(bytes(32)), status=1).stderr
    (user.project / "notes").write_text("mine")
    user.swpm("key", "export", "-o", "notes", status=1)
    assert (user.project / "notes").read_text() == "mine"
    assert signer(user) == key["public_key"]


def test_errors_name_the_next_step_and_never_quote_a_secret(user):
    write_skill(user.project / "a", version="1.0.0")
    assert "swpm key new" in user.swpm("build", "a", status=1).stderr
    assert "--no-passphrase" in user.swpm("key", "new", "main", status=1).stderr
    user.swpm("key", "new", "../x", "--no-passphrase", status=2)
    key = new_key(user, "main")
    assert "did you mean `main`" in user.swpm("build", "a", "--key", "mian", status=1).stderr
    assert "public key" in user.swpm("build", "a", "--key", key["public_path"], status=1).stderr
    secret = secret_key_text(b"s" * 32)
    for broken in (secret[:-8], secret[20:100], secret[:100] + "A" + secret[101:]):
        text = user.swpm("build", "a", env={"SWPM_SIGNING_KEY": broken}, status=1).text
        assert "SWPM_SIGNING_KEY" in text and secret[84:96] not in text


def test_ci_signs_from_variables_with_an_empty_home(user, new_user):
    key = new_key(user, "ci", env=PASSPHRASE)
    secret = user.swpm("key", "export", "--secret").stdout
    ci = new_user("ci")
    assert signer(ci, env={"SWPM_SIGNING_KEY": secret.replace("\n", "\r\n"), **PASSPHRASE}) == key["public_key"]
    assert "SWPM_KEY_PASSPHRASE" in ci.swpm("build", "a", env={"SWPM_SIGNING_KEY": secret}, status=1).stderr
    wrong = ci.swpm("build", "a", "--json", env={"SWPM_SIGNING_KEY": key["path"], "SWPM_KEY_PASSPHRASE": "x"}, status=1)
    assert wrong.json["error"]["code"] == "wrong_passphrase"


def in_terminal(user, command, answers):
    """Types each answer after its prompt. Returns the exit status and what the terminal showed."""
    ours, theirs = pty.openpty()
    process = user.start(*command, stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True)
    os.close(theirs)
    shown = b""
    try:
        for prompt, answer in answers:
            start = len(shown)
            while prompt not in shown[start:]:
                shown += os.read(ours, 4096)
            os.write(ours, answer + b"\n")
        while chunk := os.read(ours, 4096):
            shown += chunk
    except OSError:
        pass
    finally:
        os.close(ours)
    return process.wait(timeout=60), shown


def test_a_terminal_is_asked_for_the_passphrase(user):
    new = ["swpm", "key", "new", "main"]
    assert in_terminal(user, new, [(b"new key: ", b"one"), (b"again: ", b"two")])[0] == 1
    assert in_terminal(user, new, [(b"new key: ", b"sesame"), (b"again: ", b"sesame")])[0] == 0
    write_skill(user.project / "a", version="1.0.0")
    status, shown = in_terminal(user, ["swpm", "build", "a"], [(b"`main`: ", b"typo"), (b"`main`: ", b"sesame")])
    assert status == 0 and b"Built a 1.0.0" in shown


@pytest.mark.parametrize("passphrase", [None, "correct horse"])
def test_minisign_signs_and_verifies_with_our_keys(user, passphrase):
    key = new_key(user, "main", **({"env": PASSPHRASE} if passphrase else {}))
    (user.project / "message").write_text("hello")
    user.run("minisign", "-S", "-s", key["path"], "-m", "message", input=f"{passphrase}\n")
    user.swpm("key", "export", "-o", "main.pub")
    user.run("minisign", "-V", "-p", "main.pub", "-m", "message")
    user.run("minisign", "-V", "-P", key["public_key"], "-m", "message")


@pytest.mark.parametrize("encrypted", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_we_sign_with_minisigns_keys(user, encrypted):
    user.run(
        "minisign",
        "-G",
        "-p",
        "theirs.pub",
        "-s",
        "theirs.key",
        *([] if encrypted else ["-W"]),
        input="correct horse\n" * 2,
    )
    key = user.swpm("key", "import", "theirs.key", "--json", env=PASSPHRASE).json
    assert key["name"] == "theirs" and key["encrypted"] == encrypted
    assert signer(user, env=PASSPHRASE) == key["public_key"]
    theirs = (user.project / "theirs.pub").read_text().split("\n")[1]
    assert user.swpm("key", "export").stdout.split("\n")[1] == theirs
    assert key["public_key"][14:] == theirs[14:]


def test_rotation_hands_over_names_and_installs_follow(user, new_user):
    registry = user.new_registry()
    user.publish("pdf", "1.0.0")
    reader = new_user("reader")
    reader.add_registry(registry)
    reader.swpm("install", "pdf")

    rotation = user.swpm("key", "rotate", "--json").json
    assert rotation["name"] == "main-2" and "team" in rotation["registries"]
    folder = user.publish("pdf", "1.1.0")
    reader.swpm("update")
    assert reader.swpm("audit", "pdf", "--json").json["skills"][0]["publisher"] == rotation["public_key"]
    user.swpm("publish", write_skill(folder, "pdf", version="1.2.0"), "--key", "main", status=3)


def test_an_interrupted_rotation_goes_on_with_the_same_key(user):
    user.new_registry("up")
    down = user.new_registry("down")
    user.publish("pdf", to="up")
    down.rename(down.with_name("away"))
    assert "swpm key rotate main" in user.swpm("key", "rotate", status=1).stderr
    assert [
        (key["name"], key["default"])
        for key in sorted(user.swpm("key", "list", "--json").json, key=lambda k: k["name"])
    ] == [
        ("main", True),
        ("main-2", False),
    ]
    assert "already replaced" in user.swpm("key", "rotate", "--to", "third", status=1).stderr
    down.with_name("away").rename(down)
    rotation = user.swpm("key", "rotate", "--json").json
    assert rotation["name"] == "main-2" and {"up", "down"} <= set(rotation["registries"])
    user.publish("pdf", "1.1.0", to="up")


def test_a_rotation_takes_a_registrys_name_in_any_letter_case(user):
    user.new_registry()
    user.publish("pdf")
    assert user.swpm("key", "rotate", "--registry", "Team", "--json").json["registries"] == ["team"]
    user.publish("pdf", "1.1.0")
