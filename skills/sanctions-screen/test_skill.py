"""Runs the skill on its invented sample, and on a package made from that sample as if it were a real list."""

import datetime
import json
from pathlib import Path

import pytest

from .skill import SanctionsScreen

HERE = Path(__file__).parent
ETH = "0x00000000000000000000000000000000Ab5aC0de"


def make_package(source, output, date=None):
    from .make_list import make_package as make

    return make(source, output, date or datetime.date.today(), 0)


def as_if_real(folder):
    folder.mkdir()
    for path in (HERE / "sample").iterdir():
        (folder / path.name).write_bytes(path.read_bytes().replace(b"SAMPLE-", b"TEST-"))
    return folder


@pytest.fixture(autouse=True)
def no_project_list(monkeypatch):
    monkeypatch.delenv("SWPM_DEPENDENCIES", raising=False)


@pytest.fixture
def source(tmp_path):
    return as_if_real(tmp_path / "source")


@pytest.fixture(scope="module")
def listed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("list")
    make_package(as_if_real(tmp_path_factory.mktemp("files") / "source"), folder)
    return SanctionsScreen({"list_dir": str(folder)})


@pytest.mark.parametrize(
    ("name", "status", "number"),
    [
        ("VANTREKKER, Orsolya Imke", "match", 1),
        ("imke orsolya vantrekker", "match", 1),
        ("Órsolya Ímke Vantrékker", "match", 1),
        ("Orsolya Im\u200bke Vantrekker", "match", 1),
        ("Orsi Vantrekker", "match", 1),
        ("The Quillmistress", "match", 1),
        ("Teodulfo José O\u2019Drumwhistle-Zambruno", "match", 2),
        ("Fenwraith Solvents SA", "match", 5),
        ("Pale Ternwing", "match", 6),
        ("Orsolya Imke Vantreker", "possible_match", 1),
        ("Orsolya Imke Wantrecer", "possible_match", 1),
        ("Orsolya Vantrekker", "possible_match", 1),
        ("Muhamad Abdulzephir al Korvani", "possible_match", 3),
        ("Brindlewick Ossary Trading", "possible_match", 4),
        ("Glimmer skat", "possible_match", 6),
    ],
)
def test_finds_names(listed, name, status, number):
    result = listed.execute({"name": name})
    assert (result["status"], result["matches"][0]["entity_number"]) == (status, number)


@pytest.mark.parametrize("name", ["Jane Miller", "Mohammed Miller", "Jose", "Acme Trading Co., Ltd."])
def test_clears_other_names(listed, name):
    assert listed.execute({"name": name})["status"] == "clear"


def test_reports_programs_and_the_list(listed):
    result = listed.execute({"name": "Teodulfo Jose O'Drumwhistle Zambruno"})
    assert result["matches"][0]["programs"] == ["TEST-A", "TEST-B"]
    assert result["matches"][0]["birth_dates"] == ["31 Apr 1964", "1965"]
    assert result["list"]["date"] == datetime.date.today().isoformat()
    assert result["list"]["digest"].startswith("sha256:")
    assert result["notes"] == []


@pytest.mark.parametrize(
    ("arguments", "number"),
    [
        ({"wallet": ETH}, 1),
        ({"wallet": f" {ETH.lower()}\n"}, 1),
        ({"wallet": f"ethereum:{ETH}@1?value=1"}, 1),
        ({"name": ETH}, 1),
        ({"wallet": "1SampleOnly0000000000000000000002"}, 4),
        ({"wallet": "1SampleOnly0000000000000000000003"}, 6),  # Its end is in the comments file.
    ],
)
def test_finds_wallets(listed, arguments, number):
    assert listed.execute(arguments)["matches"][0]["entity_number"] == number


def test_a_near_wallet_is_another_wallet(listed):
    assert listed.execute({"wallet": ETH[:-1] + "f"})["status"] == "clear"


@pytest.mark.parametrize(
    "arguments", [{"name": "Иван Петров"}, {"name": "?!"}, {"wallet": "0x12"}, {"wallet": f"{ETH} {ETH}"}]
)
def test_a_query_that_could_not_match_is_not_clear(listed, arguments):
    result = listed.execute(arguments)
    assert result["status"] == "inconclusive"
    assert result["notes"]


@pytest.mark.parametrize("arguments", [{}, {"name": " "}, {"name": "a" * 401}, {"name": "ab " * 49}])
def test_refuses_no_party_and_too_many(listed, arguments):
    assert listed.execute(arguments)["status"] == "error"


@pytest.mark.parametrize("packaged", [False, True])
def test_the_sample_matches_but_never_clears(tmp_path, packaged):
    make_package(HERE / "sample", tmp_path)
    skill = SanctionsScreen({"list_dir": str(tmp_path)} if packaged else None)
    assert skill.execute({"name": "Glimmerskate"})["status"] == "match"
    result = skill.execute({"name": "Jane Miller"})
    assert (result["status"], result["list"]["source"]) == ("inconclusive", "invented sample")


def test_an_old_list_says_so(source, tmp_path, monkeypatch):
    make_package(source, tmp_path / "old", datetime.date.today() - datetime.timedelta(days=45))
    monkeypatch.setenv("SWPM_DEPENDENCIES", json.dumps({"sanctions-list": str(tmp_path / "old")}))
    assert "45 days old" in SanctionsScreen().execute({"name": "Jane Miller"})["notes"][0]


@pytest.mark.parametrize("index", ['{"format": 2}', '{"format": 1', '{"format": 1}'])
def test_an_unreadable_list_is_an_error_and_not_the_sample(tmp_path, index):
    (tmp_path / "index.json").write_text(index)
    assert SanctionsScreen({"list_dir": str(tmp_path)}).execute({"name": "Jane Miller"})["status"] == "error"


@pytest.mark.parametrize(
    "resave",
    [lambda text: text.replace(b"\n", b"\r\n") + b"\x1a", lambda text: b"\xef\xbb\xbf" + text, bytes.rstrip],
)
def test_reads_the_files_however_they_were_saved(source, tmp_path, resave):
    make_package(source, tmp_path / "clean")
    for path in list(source.iterdir()):
        path.with_name(path.name.upper()).write_bytes(resave(path.read_bytes()))
        path.unlink()
    make_package(source, tmp_path / "resaved")
    clean, resaved = (json.loads((tmp_path / name / "index.json").read_text()) for name in ("clean", "resaved"))
    assert clean | {"digest": None} == resaved | {"digest": None}


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("sdn.csv", "", "no entries"),
        ("sdn.csv", '1,"CUT OF', "sdn.csv, line 1"),
        ("alt.csv", "<html>Not found</html>", "alt.csv, line 1"),
        ("sdn.csv", '9,"X"' + ",-0- " * 9 + f',"{"x" * 1000}"', "lacks the rest of entry 9"),
    ],
)
def test_refuses_files_that_are_not_a_whole_list(source, tmp_path, file, text, message):
    (source / file).write_text(text)
    with pytest.raises(Exception, match=message):
        make_package(source, tmp_path / "out")
    assert not (tmp_path / "out").exists()
