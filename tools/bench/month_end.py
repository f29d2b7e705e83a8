"""Month end and `verify` at two sizes, each with a source for every five records."""

import gzip
import html
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta

import httpx

from tools.bench import load, report
from tools.bench.long_actions import HIDDEN
from tools.scratch import Sites
from tools.site import Site, eventually

COLLECTORS = 40
FIRST_DAYS = 10  # Of history, which has 1,000 records a day.
FEWEST = 15_000  # Records, so that some are left for the second period.
Row = tuple[str, str]


def _timed(action: Callable[[], object]) -> str:
    began = time.monotonic()
    action()
    return f"{time.monotonic() - began:,.1f} s"


class Clerk:
    """At a site whose records are all in the open period."""

    def __init__(self, site: Site, size: int) -> None:
        self.site, today = site, datetime.now(UTC).date()
        self.since, self.through = today - timedelta(days=size // 1000 + 1), today - timedelta(days=2)
        admin = site.seed(COLLECTORS, size // 5, size)[-1]
        site.run("set_rate", "milk", "45.50", "--from", self.since)
        headers = {"Cookie": f"{admin['cookies']}; csrftoken={load.CSRF}", "Accept-Encoding": "gzip"}
        self.client = httpx.Client(base_url=site.url, headers=headers, trust_env=False, timeout=600)

    def page(self, address: str) -> tuple[str, str]:
        """Its figures, and its text."""
        began = time.monotonic()
        with self.client.stream("GET", address) as answer:
            sent = b"".join(answer.raise_for_status().iter_raw())
        seconds, whole = time.monotonic() - began, gzip.decompress(sent)
        return f"{seconds:.1f} s, {len(sent) // 1000:,} KB sent of {len(whole) // 1000:,}", whole.decode()

    def works(self) -> Iterator[Row]:
        site, first = self.site, self.since + timedelta(days=FIRST_DAYS)
        closing = ["close_period", "--since", self.since, "--through", first, "--reason", "Generated"]
        yield f"`close_period` of {FIRST_DAYS} days", _timed(lambda: site.run(*closing))
        site.serve()
        self.page("/ops/pay/")  # So that its code is loaded.
        preview = f"/ops/pay/open/?through={self.through}"
        figures, text = self.page(preview)
        yield "The preview of all the rest", figures
        yield "Its second page", self.page(f"{preview}&page=2")[0]
        form = {name: html.unescape(value) for name, value in HIDDEN.findall(text)} | {"reason": "Generated"}
        began = time.monotonic()
        period = self.client.post(preview, data=form).headers["Location"]
        yield "Closing it, until the answer", f"{time.monotonic() - began:.1f} s"
        eventually(lambda: not site.query("SELECT 1 FROM records_job WHERE finished_at IS NULL"), 1800, 0.2)
        yield "Until all is written", f"{time.monotonic() - began:.1f} s"
        [(records,)] = site.query("SELECT records FROM records_period ORDER BY since DESC LIMIT 1")
        yield "Its records", f"{records:,}"
        yield "The closed period's page", self.page(period)[0]
        yield "Its first print job", self.page(f"{period}statements/")[0]
        yield (
            "Largest server process at its peak",
            f"{max(report.peak_memory(id) for id, *_ in site.family())} MB",
        )
        site.kill()
        yield "`export_pay`", _timed(lambda: site.run("export_pay", "--through", self.through))
        yield "`export_records`", _timed(lambda: site.run("export_records"))


def _verify(site: Site, size: int) -> Iterator[Row]:
    site.seed(COLLECTORS, size // 5, size, "--in-full")
    yield "`verify`, with handovers and closed periods", _timed(lambda: site.run("verify"))
    yield (
        "Of each command, starting up",
        _timed(lambda: site.attempt("export_pay", "--through", "1999-01-01")),
    )


def measure(where: Sites, *, sizes: tuple[int, int]) -> None:
    if min(sizes) < FEWEST:
        raise SystemExit(f"Month end needs a site of at least {FEWEST:,} records. Raise --records.")
    found: dict[str, list[str]] = {}
    settings = {"COUNTERFOIL_CURRENCY": "KES", "COUNTERFOIL_BACKUPS_KEPT": "0"}
    for size in sizes:
        for title, cell in [*Clerk(where.site(**settings), size).works(), *_verify(where.site(), size)]:
            found.setdefault(title, []).append(cell)
    report.line("Month end", *(f"{size:,} records, {size // 5:,} sources" for size in sizes))
    for title, cells in found.items():
        report.line(title, *cells)
