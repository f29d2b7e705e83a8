from typing import Any

from tools import programs


def options(*, back_forward_cache: bool = False) -> dict[str, Any]:
    """How Playwright launches this machine's Chromium. Left alone, it turns the back-forward cache off."""
    return {
        "executable_path": programs.CHROMIUM.require(),
        "ignore_default_args": ["--disable-back-forward-cache"] if back_forward_cache else [],
    }
