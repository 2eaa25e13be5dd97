"""No command that shows a skill's words lets them put a control character on a terminal."""

import json

from support.running import script_skill

HOSTILE = "zz\x1b[2J\x9b31m\u202e\x07"
PATH = "zz\x9b31m\u202e"  # A permission cannot hold the older controls.


def test_a_skill_with_controls_in_every_field(user):
    schema = {"type": "object", "properties": {HOSTILE: {"enum": [HOSTILE], "description": HOSTILE}}}
    script_skill(
        user,
        "loud",
        f"print({HOSTILE!r}, file=sys.stderr); raise ValueError({HOSTILE!r})",
        description=HOSTILE,
        license=HOSTILE,
        use_when=[HOSTILE],
        parameters=schema,
        permissions={"read": [PATH]},
        examples=[{"description": HOSTILE, "arguments": {}}],
    )
    step = {"id": HOSTILE, "skill": "loud", "params": {HOSTILE: HOSTILE}}
    (user.project / "swpm.yaml").write_text(json.dumps({"chains": {"c": {"description": HOSTILE, "steps": [step]}}}))
    commands = [
        "run loud",
        "grant loud",
        "run loud",
        f"run loud --args {json.dumps({HOSTILE: 1}, separators=(',', ':'))}",
        "test loud",
        "find loud",
        "context --mode brief",
        "context --mode full",
        "tools --for markdown",
        "chain list",
        "chain show c",
        "chain show c --mermaid",
        "audit",
        "audit --format html",
        "receipts log",
        "receipts export",
    ]
    for command in commands:
        said = user.swpm(*command.split(), status=None).text
        assert "zz" in said and not set(said) & set("\x1b\x9b\u202e\x07"), command
