"""The table of agents, and how those in use are detected."""

import pytest

from support.repos import Repo, skills
from support.user import write_files


def table(user, *flags, **options):
    return {agent["name"]: agent for agent in user.swpm("agents", "--json", *flags, **options).json}


def detected(user, *flags):
    return [name for name, agent in table(user, *flags).items() if agent["detected"]]


@pytest.mark.parametrize(
    ("agent", "env", "project_folder", "user_folder"),
    [
        ("claude-code", {}, ".claude/skills", ".claude/skills"),
        ("claude-code", {"CLAUDE_CONFIG_DIR": "/else"}, ".claude/skills", "/else/skills"),
        ("codex", {"CODEX_HOME": ""}, ".agents/skills", ".codex/skills"),
        ("amp", {}, ".agents/skills", ".config/agents/skills"),
        ("goose", {"XDG_CONFIG_HOME": "/xdg"}, ".goose/skills", "/xdg/goose/skills"),
        ("mistral-vibe", {"VIBE_HOME": "~/v"}, ".vibe/skills", "v/skills"),
        ("eve", {}, "agent/skills", None),
    ],
)
def test_folders_follow_each_agents_variables(user, agent, env, project_folder, user_folder):
    row = table(user, env=env)[agent]
    assert (row["project_folder"], row["user_folder"]) == (project_folder, user_folder and str(user.home / user_folder))


def test_every_row_is_whole(user):
    agents = table(user)
    assert len(agents) == 80 and list(agents) == sorted(agents)
    assert all(agent["project_folder"].endswith("skills") for agent in agents.values())
    assert "claude-code" in user.swpm("agents").stdout


def test_agents_are_detected_by_their_own_files(user):
    write_files(user.project, {"skills/x": "", "data/skills/x": "", ".github/workflows/ci.yml": ""})
    assert detected(user) == []
    write_files(user.project, {"CLAUDE.md": "", ".cursor/rules/x": "", ".roo/x": ""})
    assert detected(user) == ["claude-code", "cursor", "roo"]
    write_files(user.home, {".codex/config.toml": "", ".agents/skills/x": ""})
    assert detected(user, "--global") == ["codex"]


def test_a_detected_agent_gets_the_skill_and_is_recorded(user):
    repo = Repo(user, skills("a", "b"))
    assert "--agent" in user.swpm("install", repo.url, "--skill", "a").stderr
    (user.project / ".claude").mkdir()
    user.swpm("install", repo.url, "--skill", "b")
    assert sorted(path.name for path in (user.project / ".claude/skills").iterdir()) == ["a", "b"]
    assert "claude-code" in (user.project / "swpm.yaml").read_text()


def test_any_folder_is_an_agent_and_a_near_id_is_corrected(user):
    repo = Repo(user, skills("a"))
    assert "did you mean `github-copilot`" in user.swpm("install", repo.url, "--agent", "copilot", status=2).stderr
    assert "projects only" in user.swpm("install", repo.url, "--agent", "eve", "--global", status=2).stderr
    user.swpm("install", repo.url, "--agent", "./my bot/skills")
    assert (user.project / "my bot/skills/a/SKILL.md").exists()
