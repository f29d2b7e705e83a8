"""Scratch sites on one kind of database, all stopped and removed at the end."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TypeVar

from tools import postgres
from tools.site import Site

S = TypeVar("S", bound=Site)
DATABASES = ["postgresql", "sqlite"]


class Sites:
    def __init__(self, stack: ExitStack, cluster: postgres.Cluster | None) -> None:
        self.stack, self.postgres = stack, cluster

    def make(self, kind: Callable[[Path, str], S]) -> S:
        home = Path(self.stack.enter_context(tempfile.TemporaryDirectory(prefix="counterfoil-")))
        site = kind(home, postgres.new_database(self.postgres.url) if self.postgres else "")
        self.stack.callback(site.kill)
        return site

    def site(self, **settings: str) -> Site:
        return self.make(lambda home, url: Site(home, url, **settings))


@contextmanager
def on(database: str) -> Iterator[Sites]:
    with ExitStack() as stack:
        yield Sites(
            stack,
            stack.enter_context(postgres.cluster("-c timezone=UTC")) if database == "postgresql" else None,
        )
