"""Every page of every skill in the public collections."""

import re
from html.parser import HTMLParser

import pytest
from support import servers
from support.web import PROGRAM, fetch

EMPTY_ELEMENTS = {"br", "hr", "img", "input", "link", "meta"}


class Nesting(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = []

    def handle_starttag(self, tag, attrs):
        if tag not in EMPTY_ELEMENTS:
            self.open.append(tag)

    def handle_endtag(self, tag):
        assert self.open.pop() == tag


@pytest.mark.slow
def test_each_is_found_by_its_name_and_has_well_formed_pages(user, real_repos):
    directory = user.new_registry()
    user.ensure_key()
    folders = {path.parent.name: path.parent for path in real_repos.glob("*/skills/*/SKILL.md")}
    folders |= {path.parent.name: path.parent for path in real_repos.glob("skillware/skills/*/*/manifest.yaml")}
    user.swpm("publish", "--no-tests", "--version", "1.0.0", *folders.values())
    with servers.serve(PROGRAM, directory) as server:
        names = [each["name"] for each in fetch(f"{server.url}/api/v1/search?limit=1000").json["results"]]
        assert len(names) == len(folders) > 400
        for name in names:
            assert fetch(f"{server.url}/api/v1/search?limit=1&q={name}").json["results"][0]["name"] == name
            first = fetch(f"{server.url}/skills/{name}").text
            assert '<article class="panel prose">' in first, name
            for tab in re.findall(r'href="([^"]*\?tab=\w+)"', first):
                page, nesting = fetch(server.url + tab), Nesting()
                nesting.feed(page.text)
                assert page.status == 200 and nesting.open == [], tab
