import re
import uuid

from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix=""):
    """Each route's name and its pattern."""
    found = {}
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(entry, URLResolver):
            found |= routes(entry.url_patterns, prefix + str(entry.pattern))
        else:
            assert entry.name, f"{entry.pattern} needs a name"
            found[entry.name] = f"/{prefix}{entry.pattern}"
    return found


def any_address(pattern):
    examples = {"uuid": str(uuid.uuid4()), "int": "1"}
    return re.sub(r"<(\w+):\w+>", lambda part: examples.get(part[1], "x"), pattern)
