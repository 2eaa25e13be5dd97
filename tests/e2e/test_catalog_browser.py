"""The catalog in Chromium, over a skill with hostile text in every field."""

import json
import re
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.ui import Select, WebDriverWait
from support import servers, tools
from support.browser import DESKTOP, PHONE, chromium, emulate
from support.user import User, write_skill
from support.web import PROGRAM, fetch

# Names that are reserved for examples, and that this browser cannot resolve.
ELSEWHERE = "https://elsewhere.example"
MARKUP = "\"'></title></textarea></select></code><img id=planted src=x onerror=planted=1>%s"
REORDERING, HIDDEN = "\u202e", "\U000e0041"


def hostile(field):
    return f"{field}{MARKUP}&lt;{REORDERING}"


def manifest(version):
    def schema(field):
        description = hostile(f"{field}-description")
        described = {"type": "string", "description": f"`{description}`", "enum": [hostile("choice")]}
        return {"type": "object", "properties": {hostile(field): described, "w" * 200: {"type": "string"}}}

    return {
        "version": version,
        "entry": "main.py",
        "license": hostile("licence"),
        "constitution": hostile("constitution"),
        "issuer": {key: hostile(f"issuer-{key}") for key in ("name", "org", "github")},
        "tags": ["<img id=planted>", "money"],
        "use_when": [hostile("use-when")],
        "not_for": [hostile("not-for")],
        "parameters": schema("parameter"),
        "returns": schema("returned"),
        "outputs": {hostile("output"): {"type": hostile("type")}},
        "examples": [{"description": hostile("example"), "arguments": {"a": hostile("argument")}}],
        "requirements": [hostile("requirement")],
        "dependencies": {"ledger": "^1"},
        "env_vars": {"TOKEN": {"description": hostile("secret"), "required": True}},
        "permissions": {"network": version != "1.0.0", "read": [hostile(f"readable-{version}")]},
    }


INSTRUCTIONS = f"""---
name: trap
allowed-tools: {json.dumps(hostile("tools"), ensure_ascii=False)}
description: {json.dumps(hostile("description"), ensure_ascii=False)}
---
# {hostile("heading")}

<script>planted = 1</script><iframe id=planted src="{ELSEWHERE}"></iframe> <!-- comment{HIDDEN} -->

[script](javascript:planted=1) [data](data:text/html,x) [host](//elsewhere.example) [notes](docs/../docs/notes.md)
![pixel]({ELSEWHERE}/pixel.png) [outside]({ELSEWHERE}/"onmouseover="planted=1) {"w" * 300}

| {hostile("cell")} | b |
|---|--:|
| `{"w" * 200}` | 1 |

- [x] done

```{hostile("language")}
{hostile("code")} {"w" * 200}
```
"""
FILE = "<img id=planted>\"'.html"
SKILL = "/skills/acme/trap"
# Each page, with the fields that it must show.
PAGES = {
    "/": "description",
    f"/search?q={quote(hostile('trap'))}": "trap description",
    f"/search?scope={quote(hostile('scope'))}&{quote(hostile('name'))}=1": "scope",
    SKILL: "description heading cell code licence issuer-name issuer-org issuer-github readable-2.0.0 source tools",
    f"{SKILL}?tab=interface": "use-when not-for parameter parameter-description returned output type secret example "
    "constitution",
    f"{SKILL}@1.0.0?tab=versions": "reason",
    f"{SKILL}?tab=dependencies": "requirement",
    f"{SKILL}?tab=files": "",
    f"{SKILL}?tab=changes": "file-1.0.0 file-2.0.0 readable-1.0.0 readable-2.0.0",
    f"{SKILL}?tab=history": "reason",
    f"/files/acme/trap@2.0.0/{quote(FILE)}": "file-2.0.0",
    "/skills/ledger?tab=dependencies": "description",
    "/publishers": "",
    "/publishers/KEY": "description reason",
    "/log": "reason",
    f"{SKILL}?tab={quote(hostile('tab'))}": "tab",
}


@dataclass
class Catalog:
    url: str
    key: str
    browser: object

    def open(self, address):
        self.browser.get(self.url + address.replace("KEY", self.key))

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def leave(self, action):
        page = self.find("html")
        action()
        WebDriverWait(self.browser, 60, poll_frequency=0.02).until(staleness_of(page))

    def follow(self, words):
        self.leave(self.browser.find_element(By.PARTIAL_LINK_TEXT, words).click)

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element


def publish_trap(user, version):
    card = {"name": "<img id=planted>Title", "icon": hostile("icon"), "color": 'red" onload="planted=1'}
    files = {
        "SKILL.md": INSTRUCTIONS,
        "card.json": json.dumps(card),
        "main.py": "print('{}')\n",
        "docs/notes.md": "# Further notes\n",
        FILE: hostile(f"file-{version}") + "\n",
    }
    folder = write_skill(user.folder / version / "trap", "acme/trap", files=files, **manifest(version))
    user.git("init", "-q", cwd=folder)
    user.git("remote", "add", "origin", f"{ELSEWHERE}/{hostile('source')}", cwd=folder)
    user.git("add", ".", cwd=folder)
    user.git("commit", "-qm", "Add it", cwd=folder)
    user.swpm("publish", folder, "--no-tests")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("author"))
    directory = user.new_registry()
    card = {"name": "The Ledger", "icon": "wallet", "color": "#FE0"}
    user.publish("ledger", description="Balances the books with money.", files={"card.json": json.dumps(card)})
    publish_trap(user, "1.0.0")
    publish_trap(user, "2.0.0")
    user.swpm("yank", "acme/trap@1.0.0", "--reason", hostile("reason"))
    with servers.registry_server("lighttpd", PROGRAM, directory, base="/hub") as server, chromium() as browser:
        key = re.search('/publishers/([0-9a-f]{64})"', fetch(f"{server.url}/publishers").text).group(1)
        yield Catalog(server.url, key, browser)


@pytest.fixture
def catalog(served):
    emulate(served.browser)
    served.browser.get_log("browser")
    return served


INSPECTION = """
const attributes = [...document.querySelectorAll("*")].flatMap((node) => node.getAttributeNames());
return {
  text: document.body.textContent,
  planted: Boolean(window.planted) || attributes.some((name) => /^(on|style)/.test(name)),
  scripts: document.scripts.length,
  loaded: performance.getEntriesByType("resource").map((entry) => entry.name),
  links: [...document.links].map((link) => link.href),
  overflow: document.documentElement.scrollWidth - innerWidth,
};"""


def test_hostile_text_is_shown_as_text_and_fits_a_phone(catalog):
    emulate(catalog.browser, PHONE)
    for address, fields in PAGES.items():
        catalog.open(address)
        page = catalog.browser.execute_script(INSPECTION)
        assert [field for field in fields.split() if field + MARKUP not in page["text"]] == [], address
        assert not page["planted"] and page["scripts"] == 1, address
        assert REORDERING not in page["text"] and HIDDEN not in page["text"], address
        assert page["loaded"] and all(url.startswith(f"{catalog.url}/assets/") for url in page["loaded"]), address
        assert all(url.startswith((f"{catalog.url}/", f"{ELSEWHERE}/")) for url in page["links"]), address
        assert page["overflow"] == 0, address
    complaints = [line["message"] for line in catalog.browser.get_log("browser")]
    assert len(complaints) == 1 and "404" in complaints[0]


def test_the_policy_would_stop_a_script_that_got_through(catalog):
    catalog.open("/")
    plant = "const script = document.createElement('script'); script.text = 'planted = 1'; document.body.append(script)"
    assert catalog.browser.execute_script(plant + "; return window.planted") is None
    assert "Content Security Policy" in catalog.browser.get_log("browser")[0]["message"]


def test_a_skill_is_found_and_read_without_javascript(catalog):
    emulate(catalog.browser, scripts=False)
    catalog.open("/")
    catalog.leave(lambda: catalog.find("input[type=search]").send_keys("mony\n"))
    assert "2 skills" in catalog.find("main").text and "Understood as money" in catalog.find("main").text
    Select(catalog.find("select[name=access]")).select_by_visible_text("Network")
    catalog.leave(catalog.find(".filters button").click)
    assert [each.text for each in catalog.browser.find_elements(By.CSS_SELECTOR, ".skills h3")] == ["acme/trap 2.0.0"]
    catalog.follow("acme/trap")
    assert catalog.find(".command").text == "swpm install acme/trap"
    assert "The network" in catalog.find("aside").text and "Secret TOKEN" in catalog.find("aside").text
    catalog.follow("notes")
    assert catalog.find(".prose h2").text == "Further notes"
    catalog.follow("Changes")
    assert "Now asks for network" in catalog.find(".notice.warning").text


def test_the_keyboard_reaches_content_search_and_the_command(catalog):
    permissions = ["clipboardReadWrite", "clipboardSanitizedWrite"]
    catalog.browser.execute_cdp_cmd("Browser.grantPermissions", {"permissions": permissions})
    catalog.open("/skills/ledger")
    assert catalog.press(Keys.TAB).text == "Skip to content"
    assert catalog.press(Keys.ENTER, Keys.TAB).text == "Instructions"
    button = catalog.press(*[Keys.TAB] * 7)
    assert button.text == "Copy" and button.value_of_css_property("outline-style") == "solid"
    catalog.press(Keys.ENTER)
    WebDriverWait(catalog.browser, 60, poll_frequency=0.02).until(lambda _: button.text == "Copied")
    assert catalog.browser.execute_script("return navigator.clipboard.readText()") == "swpm install ledger"
    assert catalog.press("/").get_attribute("type") == "search"


def test_a_card_gives_its_title_icon_and_colour_and_the_page_follows_the_system_s(catalog):
    catalog.open("/skills/ledger")
    assert "The Ledger" in catalog.find(".identity").text
    assert catalog.find(".identity rect").value_of_css_property("fill") == "rgb(255, 238, 0)"
    assert catalog.find(".identity path").value_of_css_property("stroke") == "rgb(17, 17, 17)"

    def brightness():
        return sum(map(int, re.findall(r"\d+", catalog.find("body").value_of_css_property("background-color"))[:3]))

    assert brightness() > 700
    emulate(catalog.browser, scheme="dark")
    assert brightness() < 100


@pytest.mark.unsanitized
@pytest.mark.parametrize(
    "size, scheme, addresses",
    [
        pytest.param(DESKTOP, "light", ["/search?tag=money", SKILL], id="main-pages"),
        pytest.param(DESKTOP, "light", PAGES, id="light", marks=pytest.mark.slow),
        pytest.param(PHONE, "dark", PAGES, id="dark", marks=pytest.mark.slow),
    ],
)
def test_axe_finds_no_barrier(catalog, size, scheme, addresses):
    axe = (tools.npm_modules("axe-core@4.14.1") / "axe-core/axe.min.js").read_text()
    audit = "axe.run().then((found) => found.violations.map((each) => `${each.id}: ${each.nodes[0].html}`))"
    emulate(catalog.browser, size, scheme)
    barriers = {}
    for address in addresses:
        catalog.open(address)
        outcome = catalog.browser.execute_cdp_cmd(
            "Runtime.evaluate", {"expression": f"{axe};\n{audit}", "awaitPromise": True, "returnByValue": True}
        )
        barriers[address] = outcome["result"]["value"]
    assert {address: found for address, found in barriers.items() if found} == {}
