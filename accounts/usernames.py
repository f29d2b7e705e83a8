"""Usernames for people who are listed only by name."""

import itertools
import re
from collections.abc import Container

from accounts.folding import fold


def stem(name: str) -> str:
    """Empty if the name has no letter or digit."""
    made = re.sub(r"[^\w.-]", "", fold(name).replace(" ", "."))
    return made if re.search(r"\w", made) else ""


def free(stem: str, taken: Container[str]) -> str:
    candidates = itertools.chain([stem], (f"{stem}{n}" for n in itertools.count(2)))
    return next(each for each in candidates if each not in taken)
