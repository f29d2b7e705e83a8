"""One scene from start to end: the traffic, the faults and the office's work at once, and then the audit."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import httpx

from tools.faults import audit, samples
from tools.faults.clients import Clients, Reach
from tools.faults.ledger import Ledger
from tools.faults.office import Office
from tools.receiver import Receiver
from tools.site import Site, eventually

Blows = list[tuple[str, Callable[[], object]]]
Result = tuple[audit.Counts, Ledger]
LEASE = timedelta(seconds=60)  # For which a killed worker's webhook deliveries stay claimed.
UNDELIVERED = """
    SELECT 1 FROM records_event e WHERE (type IN ('record.created', 'period.closed') OR type LIKE 'restore.%')
    AND NOT EXISTS (SELECT 1 FROM records_delivery WHERE event_id = e.id AND state = 'done') LIMIT 1"""


def play(
    site: Site,
    nodes: list[Site],
    blows: Blows,
    *,
    count: int,
    seed: str,
    with_office: bool = True,
    afterwards: Callable[[Clients], object] = lambda clients: None,
) -> Result:
    *people, admin = site.seed(samples.COLLECTORS, samples.SOURCES, 0)
    ledger, node = Ledger(), nodes[0]
    office = Office(node, ledger, seed=seed, rows=count // 5) if with_office else None

    def work(reach: Reach) -> None:
        if office:
            reach(0.3)
            office.work()

    def meanwhile(reach: Reach) -> None:
        with ThreadPoolExecutor(1) as desk:
            working = desk.submit(work, reach)
            for n, (name, blow) in enumerate(blows, 1):
                reach(n / (len(blows) + 1))
                if name:
                    ledger.count(name)
                blow()
            working.result()

    with Receiver() as receiver:
        receiver.secret = site.run("add_webhook", receiver.url).strip()
        if office:
            office.set_up()
        for each in nodes:
            each.serve()
        clients = Clients(
            [each.port for each in nodes], people, ledger, seed=seed, dated=office.dated if office else None
        )
        clients.run(count, meanwhile=meanwhile)
        afterwards(clients)
        if office:
            office.close_the_rest()
        _await_deliveries(node, seconds=120 + len(ledger.sent) / 50)
        headers = {"Authorization": f"Bearer {admin['api_key']}", "Cookie": admin["cookies"]}
        with httpx.Client(base_url=node.url, headers=headers, trust_env=False, timeout=120) as http:
            return audit.of_site(ledger, node, receiver, http), ledger


def _await_deliveries(node: Site, *, seconds: float) -> None:
    """What would fall due within a lease is made due now, which saves a minute of waiting."""
    now = datetime.now(UTC)
    node.query(f"""
        UPDATE records_delivery SET due_at = '{now:%F %T}'
        WHERE state = 'pending' AND due_at BETWEEN '{now:%F %T}' AND '{now + LEASE:%F %T.%f}'""")
    with suppress(TimeoutError):  # Then they are counted as missing.
        eventually(lambda: not node.query(UNDELIVERED), seconds, pause=1)
