"""Counterfoil as `serve` runs it, beside the stock view and beside our SQL alone."""

import re
import subprocess
from collections.abc import Callable
from functools import partial

from tools import programs
from tools.bench import report
from tools.bench.traffic import COLLECTORS, CONNECTIONS, SOURCES, Ours, Stock
from tools.places import Places
from tools.site import Site
from tools.stock.site import StockSite

# The statements of one form POST, taken from the product as it runs them, with new keys each time.
CAPTURE = """
import re
from django.db import connection
from django.utils import timezone
from accounts.models import SignIn
from records import content, keys, sql, submitting, tokens

def show(execute, statement, values, *rest):
    text = connection.ops.compose_sql(statement, values).replace("'" + key + "'", ":key::text")
    print(re.sub(r"'[0-9a-f-]{32,36}'::uuid", "md5(:key::text)::uuid", text) + ";")
    return execute(statement, values, *rest)

sign_in, key, now = SignIn.objects.first(), keys.new(), timezone.now()
arrival = tokens.Arrival(user=sign_in.user, key=key, now=now, channel="form")
print(r"\\set key random(1, 999999999999999999)")
with connection.execute_wrapper(show):
    sql.sign_in(sign_in.pk, now)
    submitting.submit(arrival, content.Content("milk", "1", "12.5"))
"""


def _pgbench(site: Site, seconds: float) -> Callable[[], float]:
    site.seed(COLLECTORS, SOURCES, 0)
    script = site.home / "post.sql"
    # With prepared statements pgbench would take the colons inside literals for its own variables.
    text = re.sub(
        r"'[^']*'", lambda literal: _without_colons(literal[0]), site.run("shell", "-v0", "-c", CAPTURE)
    )
    script.write_text(text)
    program = programs.POSTGRES.require().resolve().with_name("pgbench")
    options = (
        f"--no-vacuum --protocol=prepared --client={CONNECTIONS} --time={max(1, round(seconds))}".split()
    )

    def rate() -> float:
        done = subprocess.run(
            [program, *options, f"--file={script}", site.database_url], capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(done.stderr)
        return float(re.findall(r"tps = ([\d.]+)", done.stdout)[0])

    return rate


def _without_colons(literal: str) -> str:
    return "E" + literal.replace("\\", "\\\\").replace(":", r"\072") if ":" in literal else literal


def measure(places: Places, *, rounds: int, seconds: float) -> None:
    ours = Ours(places.site(), seconds)
    ours.site.serve()
    sites = [places.make(partial(StockSite, users=COLLECTORS, sources=SOURCES)) for _ in range(2)]
    sites[0].start()
    sites[1].start("--config=python:counterfoil.gunicorn_config")
    stock, threaded = (Stock(site, seconds) for site in sites)
    measures = {
        "stock": stock.posts,
        "posts": ours.posts,
        "repeats": ours.repeats,
        "threaded": threaded.posts,
        "entries": ours.entries,
        "stock cycles": stock.cycles,
        "cycles": ours.cycles,
        "threaded cycles": threaded.cycles,
    }
    if places.postgres:
        measures["pgbench"] = _pgbench(places.site(), seconds)
    found = report.alternate(rounds, measures)
    for traffic in (ours, stock, threaded):
        traffic.check()
    for title, name, against in [
        ("Stock view, POSTs", "stock", ""),
        ("Stock view under our gunicorn settings", "threaded", "stock"),
        ("Guarded POSTs", "posts", "stock"),
        ("Repeats, against guarded POSTs", "repeats", "posts"),
        ("Entries in batches", "entries", "stock"),
        ("Our SQL alone, in pgbench", "pgbench", "stock"),
        ("Stock view, whole cycles", "stock cycles", ""),
        ("The same under our gunicorn settings", "threaded cycles", "stock cycles"),
        ("Guarded whole cycles", "cycles", "stock cycles"),
    ]:
        if name in found:
            report.line(
                f"{title}, a second",
                report.spread(found[name]),
                against and report.ratio(found[name], found[against]),
            )
    report.line("Largest process afterwards, MB", ours.site.largest_process(), "")
