"""Each scene sets up real processes, sends submissions through its faults, and compares the books."""

import os
import random
import resource
import signal
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from pathlib import Path

from tools import postgres, scratch
from tools.faults import audit
from tools.faults.clients import Clients
from tools.faults.ledger import Ledger
from tools.faults.play import Blows, Result, play
from tools.faults.relay import Relay
from tools.faults.samples import SOURCES, Collection
from tools.scratch import Sites
from tools.site import Site, eventually
from tools.stock.site import StockSite

HOOKS = {"COUNTERFOIL_WEBHOOK_NETWORKS": "127.0.0.0/8"}
FULL_FOR = 3  # Seconds.


def _nodes(where: Sites, count: int, port: int = 0) -> tuple[Site, list[Site]]:
    """A site, and web nodes that reach its database through this port."""
    site = where.site(**HOOKS)
    url = site.database_url.replace(f":{where.postgres.port}/", f":{port}/") if where.postgres else ""
    nodes = [Site(site.home, url, **HOOKS) for _ in range(count)]
    for node in nodes:
        where.stack.callback(node.kill)
    return site, nodes


def _kills(nodes: list[Site], luck: random.Random) -> Blows:
    def kill(wanted: Callable[[int, str, set[int]], bool]) -> None:
        node = luck.choice(nodes)

        def victims() -> list[int]:
            family = node.family()
            masters = {pid for pid, _, _, command in family if "gunicorn" in command}
            return [pid for pid, parent, _, command in family if wanted(parent, command, masters)]

        with suppress(ProcessLookupError):
            os.kill(luck.choice(eventually(victims)), signal.SIGKILL)

    def kill_node() -> None:
        node = luck.choice(nodes)
        node.kill()
        node.serve()

    return [
        ("web worker killed", partial(kill, lambda parent, command, masters: parent in masters)),
        (
            "background worker killed",
            partial(kill, lambda parent, command, masters: command.endswith(" worker")),
        ),
        ("whole node killed", kill_node),
    ]


def _cuts(relay: Relay) -> Blows:
    def cut() -> None:
        relay.armed += ["before", "after"] * 5

    return [("", cut)]  # It has no name, since the relay counts the cuts that it makes.


def _crash(cluster: postgres.Cluster) -> Blows:
    def crash() -> None:
        cluster.stop()
        cluster.start()

    return [("PostgreSQL stopped immediately", crash)]


def _through_relay(where: Sites, port: int) -> Relay:
    where.stack.callback((relay := Relay(port)).close)
    return relay


def _back_up(node: Site) -> None:
    """Clients would retry their way past a pool that it had spoilt, so that is looked for here."""
    node.run("backup", "backup")
    for _ in range(20):
        if not node.healthy():
            raise RuntimeError("The site is not well after a backup.")


def two_nodes(count: int, seed: str, repeats: int, *, pooled: bool = False) -> Result:
    with scratch.on("postgresql") as where:
        assert where.postgres
        relay = _through_relay(where, where.postgres.port)
        site, nodes = _nodes(where, 2, _pgbouncer(where, relay.port) if pooled else relay.port)
        luck = random.Random(seed)
        blows = (_kills(nodes, luck) + _cuts(relay) + _crash(where.postgres)) * repeats
        if pooled:
            blows += [("backup through PgBouncer", partial(_back_up, nodes[0]))] * repeats
        luck.shuffle(blows)
        found, ledger = play(site, nodes, blows, count=count, seed=seed)
        ledger.faults.update(relay.cuts)
        return found, ledger


def _pgbouncer(where: Sites, upstream: int) -> int:
    return where.stack.enter_context(postgres.pgbouncer(f"postgres://postgres@127.0.0.1:{upstream}", size=10))


def failover(count: int, seed: str, repeats: int) -> Result:
    with scratch.on("postgresql") as where:
        primary = where.postgres
        assert primary
        standby = where.stack.enter_context(postgres.cluster(standby_of=primary))
        relay = _through_relay(where, primary.port)
        site, nodes = _nodes(where, 2, relay.port)
        site.query("ALTER SYSTEM SET synchronous_standby_names = '*'")
        site.query("SELECT pg_reload_conf()")
        eventually(lambda: site.query("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"))

        def promote() -> None:
            primary.stop()
            standby.run("pg_ctl", "-w", "promote")
            relay.upstream_port = standby.port

        kills = _kills(nodes, random.Random(seed))[:2] * (repeats // 2)
        return play(
            site, nodes, [*kills, ("synchronous standby promoted", promote), *kills], count=count, seed=seed
        )


def sqlite(count: int, seed: str, repeats: int) -> Result:
    with scratch.on("sqlite") as where:
        site, nodes = _nodes(where, 1)
        (disk := site.home / "data").mkdir()
        if _mount(where, disk, megabytes=64 + count // 150):
            full: Blows = [("disk full", partial(_fill, disk))]
        else:
            full = [("writes refused", partial(_refuse_writes, nodes[0]))]
        blows = (full + _kills(nodes, random.Random(seed))) * repeats
        return play(site, nodes, blows, count=count, seed=seed)


def _mount(where: Sites, disk: Path, *, megabytes: int) -> bool:
    command = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m,mode=700", "counterfoil", str(disk)]
    if os.geteuid() != 0 or subprocess.run(command, capture_output=True).returncode:
        return False
    where.stack.callback(subprocess.run, ["umount", "--lazy", str(disk)])
    return True


def _fill(disk: Path) -> None:
    with suppress(OSError), open(disk / "filler", "wb", buffering=0) as filler:
        while filler.write(bytes(2**20)):
            pass
    time.sleep(FULL_FOR)
    (disk / "filler").unlink()


def _refuse_writes(node: Site) -> None:
    """Where no small disk can be mounted, a limit on file size fails the same writes."""

    def limit(size: int) -> None:
        for pid, *_ in node.family():
            with suppress(ProcessLookupError):
                resource.prlimit(pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    limit(1)
    time.sleep(FULL_FOR)
    limit(resource.RLIM_INFINITY)


def restore(count: int, seed: str, repeats: int, *, database: str, pooled: bool = False) -> Result:
    """A backup and then its restore, both under traffic. What it says is lost is sent again at the end."""
    with scratch.on(database) as where:
        port = where.postgres.port if where.postgres else 0
        site, nodes = _nodes(where, 2 if port else 1, _pgbouncer(where, port) if pooled else port)

        def send_again(clients: Clients) -> None:
            [kept], other = (site.home / "data").glob("before-restore-*"), where.site()
            other.run("restore", kept, "--no-input", "--no-copy")
            # One that is in neither is not sent again, and so counts as acknowledged and lost.
            only_in_the_copy = _notes(other) - _notes(site)
            clients.ledger.faults["in the kept copy, and sent again"] = len(only_in_the_copy)
            clients.send_again(only_in_the_copy)

        blows: Blows = [
            ("backup", partial(_back_up, nodes[0])),
            ("restored", partial(nodes[0].run, "restore", "backup", "--no-input")),
        ]
        return play(site, nodes, blows, count=count, seed=seed, with_office=False, afterwards=send_again)


def _notes(site: Site) -> set[str]:
    return {note for (note,) in site.query("SELECT note FROM records_record")}


def unguarded(count: int, seed: str, repeats: int) -> Result:
    """The control: the same clients and network, against the stock view."""
    with scratch.on("sqlite") as where:
        site, ledger = where.make(partial(StockSite, users=4, sources=SOURCES)), Ledger()
        site.start()
        people = [{"cookies": each} for each in site.cookies]
        Clients([site.port], people, ledger, seed=seed, stock=True).run(count, meanwhile=lambda reach: None)
        rows = site.query("SELECT note, source_id, quantity FROM stock_collection")
        stored = [Collection(note, str(source), Decimal(str(quantity))) for note, source, quantity in rows]
        return audit.of_records(ledger, stored), ledger


# Each scene, and its share of the submissions.
SCENES: dict[str, tuple[Callable[[int, str, int], Result], float]] = {
    "direct": (two_nodes, 0.3),
    "pgbouncer": (partial(two_nodes, pooled=True), 0.2),
    "failover": (failover, 0.15),
    "sqlite": (sqlite, 0.15),
    "restore-sqlite": (partial(restore, database="sqlite"), 0.06),
    "restore-direct": (partial(restore, database="postgresql"), 0.07),
    "restore-pgbouncer": (partial(restore, database="postgresql", pooled=True), 0.07),
}
