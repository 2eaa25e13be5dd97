"""What the skill makes of a log. These tests need no git, so they run without grants."""

import pytest

from .main import AnalysisError, analyze, parse_log, summarise

LOG = "\0".join(
    [
        *("b" * 40, "a" * 40, "1798848000", "Second Author", "second@example.org", "Move\tthe guide"),
        *("\n1\t0\t", "guide.md", "docs/guide.md", "-\t-\tsrc/ui/logo.png"),
        *("a" * 40, "", "1798761600", "First Author", "first@example.org", ""),
        *("\n10\t2\tsrc/core/a\tb.c", "3\t0\tREADME", ""),
    ]
)


def test_reads_renames_binary_files_and_odd_names():
    newer, older = parse_log(LOG)
    assert newer.changes == [("docs/guide.md", 1, 0), ("src/ui/logo.png", 0, 0)]
    assert older.changes == [("src/core/a\tb.c", 10, 2), ("README", 3, 0)]
    assert (newer.is_first, older.is_first) == (False, True)


@pytest.mark.parametrize(("depth", "names"), [(1, ["src", ".", "docs"]), (2, [".", "docs", "src/core", "src/ui"])])
def test_groups_by_folder_busiest_first(depth, names):
    summary = summarise(parse_log(LOG), depth, 1)
    assert [module["name"] for module in summary["modules"]] == names
    assert summary["totals"] == {"commits": 2, "files": 4, "added": 14, "removed": 2}
    assert all(len(module["recent"]) == 1 for module in summary["modules"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [({"since": "last week"}, "not a date"), ({"since": "2027-02-01", "until": "2027-01-01"}, "is after")],
)
def test_refuses_a_bad_range(arguments, message):
    with pytest.raises(AnalysisError, match=message):
        analyze(arguments)
