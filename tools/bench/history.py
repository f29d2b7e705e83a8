"""Importing a sheet of past collections by command, against the stock view's posts."""

import random
import re
import statistics
import subprocess
import time
from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from pathlib import Path

from tools.bench import report
from tools.bench.traffic import COLLECTORS, SOURCES, Ours, Stock
from tools.scratch import Sites
from tools.stock.site import StockSite

A_DAY = 1000


def write_sheet(path: Path, rows: int) -> None:
    """As a dairy keeps it: the day first, the time apart, and decimal commas."""
    luck, first = random.Random(rows), date(2024, 12, 31) - timedelta(days=rows // A_DAY)
    with path.open("w") as sheet:
        sheet.write("Date;Time;Collector;Source;Quantity\n")
        for n in range(rows):
            day, minute = first + timedelta(days=n // A_DAY), 300 + n % A_DAY
            who = f"collector{luck.randrange(COLLECTORS)};{luck.randint(1, SOURCES)}"
            litres = f"{luck.randrange(60)},{luck.randrange(10)}"
            sheet.write(f"{day:%d/%m/%Y};{minute // 60}:{minute % 60:02};{who};{litres}\n")


def _memory(pid: int) -> int:
    """Of a process and its children together, in kB. A page that they share counts once."""
    try:
        own = re.findall(r"Pss: *(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text())[0]
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    except (OSError, IndexError):  # It has just ended.
        return 0
    return int(own) + sum(_memory(int(child)) for child in children)


def _import(ours: Ours) -> tuple[float, int]:
    """Its seconds, and the most memory that it had, in MB."""
    command, began, memory = [*ours.site.command, "import_records", "sheet.csv"], time.monotonic(), 0
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, env=ours.site.env, cwd=ours.site.home, stdout=quiet, stderr=quiet
    ) as running:
        while running.poll() is None:
            memory = max(memory, _memory(running.pid) // 1024)
            with suppress(subprocess.TimeoutExpired):
                running.wait(0.25)
    if running.returncode:
        raise SystemExit("The import failed.")
    return time.monotonic() - began, memory


def measure(where: Sites, *, seconds: float, sizes: tuple[int, ...]) -> None:
    site = where.make(partial(StockSite, users=COLLECTORS, sources=SOURCES))
    site.start()
    stock = Stock(site, seconds)
    posts = statistics.median(stock.posts() for _ in range(3))
    stock.site.kill()
    report.line(
        "Rows", "Rows a second", f"To the stock view's {posts:.0f} posts", "Memory", "The same file again"
    )
    for size in sizes:
        ours = Ours(where.site(), seconds)
        write_sheet(ours.site.home / "sheet.csv", size)
        (first, memory), (again, _) = _import(ours), _import(ours)
        ours.expected += size
        ours.check()
        rate = size / first
        report.line(
            f"{size:,}",
            f"{rate:,.0f}",
            f"{rate / posts:.1f}",
            f"{memory} MB",
            f"{first / again:.1f} times as fast",
        )
