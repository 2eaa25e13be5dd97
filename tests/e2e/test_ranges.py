"""Our version ranges against npm's `semver`, on seeded random input, and against the table in the documentation."""

import itertools
import random
import re

from support.tools import npm_modules
from support.user import BUILD, ROOT

ORACLE = BUILD / "tests" / "range-oracle"
PRERELEASES = ["-0", "-2", "-11", "-rc", "-rc.1"]
NPM = """
const {Range, SemVer} = require(process.argv[1]);
const [first, ...ranges] = require("fs").readFileSync(0, "utf8").slice(0, -1).split("\\n");
const versions = first.split(" ").map(text => new SemVer(text));
const answer = range => versions.map(version => +range.test(version)).join("");
console.log(ranges.map(text => { try { return answer(new Range(text)); } catch { return "error"; } }).join("\\n"));
"""


def partial_version(rng):
    numbers = [rng.choice("0012") for _ in range(rng.choice([0, 1, 2, 2, 3, 3, 3, 3]))]
    if len(numbers) == 3:
        return ".".join(numbers) + rng.choice(["", "", "", rng.choice(PRERELEASES), "+build"])
    return ".".join(numbers + [rng.choice("xX*")] * rng.randint(0 if numbers else 1, 3 - len(numbers)))


def alternative(rng):
    if rng.random() < 0.15:
        return f"{partial_version(rng)} - {partial_version(rng)}"
    operators = ["", "=", "^", "^", "~", "~>", ">", ">=", ">= ", "<", "<=", "< "]
    return " ".join(rng.choice(operators) + partial_version(rng) for _ in range(rng.choice([1, 1, 2, 3])))


def test_ranges_agree_with_npm(user):
    rng = random.Random(2027)
    versions = [
        ".".join(numbers) + tail for numbers in itertools.product("0123", repeat=3) for tail in ["", *PRERELEASES[::2]]
    ]
    ranges = [
        rng.choice(["||", " || "]).join(alternative(rng) for _ in range(rng.choice([1, 1, 1, 2]))) for _ in range(5000)
    ]
    ranges += ["", "1 ||", "v1.2.3", ">=v1", "^", ">=", "1.02", "1.2.3.4", "1.2.3-", "1.2.3-01", "a", "1 | 2", "1.2-rc"]
    text = "\n".join([" ".join(versions), *ranges]) + "\n"
    theirs = user.run("node", "-e", NPM, npm_modules("semver@7.6.3") / "semver", input=text).stdout.split()
    ours = user.run(ORACLE, input=text).stdout.split()
    assert len(ours) == len(theirs) == len(ranges) and len(set(ours)) > 500
    assert [text for text, one, other in zip(ranges, ours, theirs) if one != other] == []


def test_the_documented_ranges(user):
    rows = re.findall(r"^\| `(.+)` \| (\d\S+) \| (\d\S+) \|$", (ROOT / "docs/formats/skill.md").read_text(), re.M)
    assert len(rows) > 5
    for text, taken, left in rows:
        assert user.run(ORACLE, input=f"{taken} {left}\n{text}\n").stdout == "10\n", text
