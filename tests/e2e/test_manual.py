"""The manual's examples run, its links lead somewhere, and the demo does what it says."""

import re

import pytest

from support.user import BUILD, ROOT

PAGES = [*ROOT.glob("*.md"), *sorted((ROOT / "docs").rglob("*.md"))]


def examples(page):
    return re.findall(r"^```sh test\n(.*?)^```", page.read_text(), re.M | re.S)


@pytest.mark.parametrize("page", filter(examples, PAGES), ids=lambda page: str(page.relative_to(ROOT)))
def test_the_examples_of_a_page_run(user, page):
    user.run("bash", "-exc", "".join(examples(page)))


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_link_between_pages_leads_to_its_file_and_heading():
    links = [(page, *link) for page in PAGES for link in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)", page.read_text())]
    assert len(links) > 100
    for page, path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (page.name, path, anchor)


@pytest.mark.unsanitized
def test_the_demo_publishes_installs_shadows_and_refuses(user):
    text = user.run(ROOT / "dev", "demo", env={"SWPM_DEMO_BUILD": BUILD}).stdout
    assert "+ sanctions-screen 1.2.0" in text and "a takeover" in text and "not the one that was signed" in text
