from pathlib import Path

from django.test import Client

from counterfoil.writes import REGISTER
from tests.routes import any_address, routes


def test_every_route_that_accepts_a_write_is_in_the_register(ada):
    accepting = set()
    for name, pattern in routes().items():
        for method in ("POST", "PUT", "PATCH", "DELETE"):
            client = Client()
            client.force_login(ada.user, "django.contrib.auth.backends.ModelBackend")
            if client.generic(method, any_address(pattern)).status_code != 405:
                accepting.add(name)
    assert accepting | {"record-new"} == set(REGISTER)


def test_the_docs_show_the_register():
    page = (Path(__file__).parent.parent / "docs/writes.md").read_text()
    rows = [
        f"| `{routes()[name]}` | {w.does} | {w.unguarded_cost} | {w.guard} |" for name, w in REGISTER.items()
    ]
    assert [line for line in page.splitlines() if line.startswith("| `/")] == rows, "\n".join(rows)
