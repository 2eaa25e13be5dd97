"""Settings for mail bundles. They come from granted variables: a confined skill has no Skillware configuration."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

Settings = dict[str, Any]
DEFAULT_PROFILE = "default"


def _variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def _path(variable: str, fallback: Path) -> Path:
    return Path(_variable(variable) or fallback).expanduser()


def _file_text(variable: str) -> str:
    path = Path(_variable(variable)).expanduser()
    return path.read_text(encoding="utf-8-sig").strip() if path.is_file() else ""


def load_merged_mail_settings() -> Settings:
    return {}


def resolve_addressbook_path(
    *, mail: Settings | None = None, skill_data_dir: Path = Path("data"), bundled_addressbook: Path | None = None
) -> Path:
    return _path("GMAIL_ADDRESSBOOK_PATH", bundled_addressbook or skill_data_dir / "addressbook.yaml")


def resolve_scan_state_path(*, mail: Settings | None = None, skill_data_dir: Path) -> Path:
    return _path("GMAIL_SCAN_STATE_PATH", skill_data_dir / ".gmail_scan_state.json")


def resolve_send_ledger_path(*, mail: Settings | None = None, skill_data_dir: Path) -> Path:
    return _path("GMAIL_SEND_LEDGER_PATH", skill_data_dir / "send_ledger.json")


def resolve_signature_profile(
    *, mail: Settings | None = None, profile_id: str | None = None, context: Settings | None = None
) -> str:
    chosen = profile_id or (context or {}).get("signature_profile") or _variable("GMAIL_SIGNATURE_PROFILE")
    return str(chosen).strip() or DEFAULT_PROFILE


def _first_signature(profile_id: str | None, context: Settings | None, by_source: Settings) -> tuple[str, str]:
    if resolve_signature_profile(profile_id=profile_id, context=context) == DEFAULT_PROFILE:
        for source, text in by_source.items():
            if text and str(text).strip():
                return str(text).strip(), source
    return "", "none"


def resolve_signature_plain(
    *,
    mail: Settings | None = None,
    skill_local_config: Settings | None = None,
    profile_id: str | None = None,
    context: Settings | None = None,
) -> tuple[str, str]:
    by_source = {
        "env_path": _file_text("GMAIL_SIGNATURE_PATH"),
        "env_plain": _variable("GMAIL_SIGNATURE_PLAIN"),
        "skill_local": (skill_local_config or {}).get("default_signature_plain"),
    }
    return _first_signature(profile_id, context, by_source)


def resolve_signature_html(
    *,
    mail: Settings | None = None,
    skill_local_config: Settings | None = None,
    profile_id: str | None = None,
    context: Settings | None = None,
) -> tuple[str, str]:
    by_source = {
        "env_html_path": _file_text("GMAIL_SIGNATURE_HTML_PATH"),
        "skill_local": (skill_local_config or {}).get("default_signature_html"),
    }
    return _first_signature(profile_id, context, by_source)
