"""The same work on a site of 100,000 records and on one of 1,000,000."""

import os
import subprocess
import time
from datetime import UTC, datetime, timedelta
from functools import partial
from urllib.parse import quote

from tools.bench import report
from tools.bench.traffic import Ours
from tools.places import Places


def _pages(ours: Ours, size: int) -> dict[str, str]:
    oldest_first = "SELECT collected_at, id, receipt FROM records_record ORDER BY collected_at"
    [(when, id, receipt)] = ours.site.query(f"{oldest_first} LIMIT 1 OFFSET {size // 10}")
    cursor = quote(f"{datetime.fromisoformat(str(when)).replace(tzinfo=UTC)}~{id}")
    today = datetime.now(UTC).date()
    month = f"since={today - timedelta(days=31)}&until={today - timedelta(days=1)}"
    return {
        "Overview": "/ops/",
        "Records": "/ops/records/",
        "Records of one collector": "/ops/records/?collector=collector7",
        "Void records": "/ops/records/?status=void",
        "Tokens": "/ops/tokens/",
        "Disputes": "/ops/disputes/",
        "Decided disputes": "/ops/disputes/?state=decided",
        "Handovers": "/ops/handovers/",
        "Activity": "/ops/activity/",
        "Search by receipt": f"/ops/records/?q={receipt}",
        "Search by source name": "/ops/records/?q=farm+17",
        "Search of tokens": f"/ops/tokens/?q={receipt}",
        "A page nine tenths down": f"/ops/records/?after={cursor}",
        "A month's totals": f"/ops/totals/?{month}",
        "A month's statement": f"/ops/totals/source/7/?{month}",
        "A collector's day": f"/records/?day={today - timedelta(days=2)}",
    }


def measure(places: Places, *, rounds: int, seconds: float, sizes: tuple[int, int]) -> None:
    small, large = both = [Ours(places.site(), seconds, size) for size in sizes]
    report.line("Bytes stored for each record", large.site.bytes_stored() // sizes[1], "", "")
    pages = [_pages(ours, size) for ours, size in zip(both, sizes, strict=True)]
    if places.postgres:
        large.site.query("CHECKPOINT")
    os.sync()  # Or the disk would still be writing the generated history during the slices.
    for ours in both:
        ours.site.serve()

    def compare(title: str, found: dict[str, list[float]], digits: int = 1) -> None:
        times = (report.spread(found[name], digits) for name in ("small", "large"))
        report.line(f"{title}, ms", *times, report.ratio(found["large"], found["small"]))

    for title in pages[0]:
        timed = [
            partial(ours.milliseconds, its[title], as_collector=title.endswith("day"))
            for ours, its in zip(both, pages, strict=True)
        ]
        compare(title, report.alternate(rounds, {"small": timed[0], "large": timed[1]}))
    submits = {"small": lambda: 1000 / small.posts(), "large": lambda: 1000 / large.posts()}
    compare("Submit, for each under load", report.alternate(rounds, submits), 2)
    for ours in both:
        ours.check()
    report.line(
        "Largest process afterwards, MB", small.site.largest_process(), large.site.largest_process(), ""
    )

    began = time.monotonic()
    export = subprocess.Popen(
        [*large.site.command, "export_records"],
        env=large.site.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    )
    rows = memory = 0
    for rows, _ in enumerate(export.stdout or []):
        if rows % 10_000 == 1 and rows < large.expected - 2000:
            memory = report.peak_memory(export.pid)
    export.wait()
    if rows != large.expected:
        raise SystemExit(f"The export has {rows} rows of {large.expected}.")
    report.line("CSV of every record", "", f"{time.monotonic() - began:.0f} s, {memory} MB", "")
