"""The same work at a small site, and at two that have 20,000 sources and differ tenfold in age."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from functools import partial

from tools.bench import load, reads, report
from tools.bench.traffic import Ours
from tools.scratch import Sites
from tools.site import ROOT, Site

SOURCES = 20_000
SMALL = (4, 200, 10_000)  # Collectors, sources and records.
SLOWER = 1.5  # The aims: so many times as long at the largest site, and so many bytes in a page.
LARGEST_PAGE = 500_000
TRIES = 3  # Of a quick read in each round. The least counts, since one hiccup would swamp it.
QUICK = 0.05  # Seconds.


class Reader:
    """It reads a site that was seeded in full."""

    def __init__(self, site: Site, collector: dict[str, str], admin: dict[str, str]) -> None:
        self.site, self.bytes = site, 0
        asking = [sys.executable, "-m", "tools.generated.subjects"]
        self.subjects = json.loads(subprocess.check_output(asking, env=site.env, cwd=ROOT))
        self.people = {"collector": collector, "admin": admin, "program": admin}

    def _headers(self, who: str, address: str) -> str:
        if who == "anyone":
            return ""
        if who == "program" or address.startswith("/api/"):
            return f"Authorization: Bearer {self.people[who]['api_key']}\r\n"
        return load.cookies(self.people[who]["cookies"])

    def get(self, who: str, address: str) -> bytes:
        path = address.format_map(self.subjects)
        return load.send(self.site.port, path, self._headers(who, address), 200).body

    def milliseconds(self, who: str, address: str) -> float:
        """It leaves the answer's size in `bytes`, not compressed."""
        taken: list[float] = []
        while len(taken) < TRIES and sum(taken) < QUICK:
            began = time.monotonic()
            self.bytes = len(self.get(who, address))
            taken.append(time.monotonic() - began)
        return 1000 * min(taken)

    def run(self, command: str) -> tuple[float, int, int]:
        """Its seconds, its lines, and its memory in MB."""
        words, began = command.format_map(self.subjects).split(), time.monotonic()
        lines = memory = 0
        with subprocess.Popen(
            [*self.site.command, *words], env=self.site.env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            for lines, _ in enumerate(process.stdout or [], 1):
                if lines % 10_000 == 1:
                    memory = max(memory, report.peak_memory(process.pid))
        if process.returncode:
            raise SystemExit(f"{command} failed.")
        return time.monotonic() - began, lines, memory


def measure(where: Sites, *, rounds: int, seconds: float, sizes: tuple[int, int]) -> None:
    plain = Ours(where.site(), seconds, sizes[0]).site
    report.line("Bytes stored for a plain record", plain.bytes_stored() // sizes[0])

    small = where.site(COUNTERFOIL_BACKUPS_KEPT="0")
    collector, *_, admin = small.seed(*SMALL, "--in-full")
    young, old = both = [Ours(where.site(), seconds, size, "--in-full", sources=SOURCES) for size in sizes]
    readers = [Reader(small, collector, admin), *(Reader(it.site, it.collectors[0], it.admin) for it in both)]
    report.line("The same with rounds, handovers and pay", old.site.bytes_stored() // sizes[1])
    if where.postgres:
        old.site.query("CHECKPOINT")
    os.sync()  # Or the disk would still be writing the generated history during the first reads.
    for reader in readers:
        reader.site.serve()

    report.line("Milliseconds", "Small", *(f"{size:,}" for size in sizes), "Ratio", "KB")
    misses = _reads(readers, rounds)
    small.kill()
    _commands(readers)
    found = report.alternate(
        rounds, {"young": lambda: 1000 / young.posts(), "old": lambda: 1000 / old.posts()}
    )
    times = (report.spread(found[name], 2) for name in ("young", "old"))
    report.line("Submit, for each under load", "", *times, report.ratio(found["old"], found["young"]), "")
    for ours in both:
        ours.check()
    report.line("Largest process afterwards, MB", "", *(it.site.largest_process() for it in both), "", "")
    print(f"Over {SLOWER} times or {LARGEST_PAGE // 1000} KB: {'; '.join(misses) or 'none'}.")


def _reads(readers: Sequence[Reader], rounds: int) -> list[str]:
    """Returns the titles of those that miss an aim."""
    misses = []
    for who, addresses in reads.BY_READER.items():
        for title, address in addresses.items():
            timed = {str(n): partial(reader.milliseconds, who, address) for n, reader in enumerate(readers)}
            *_, young, old = found = list(report.alternate(rounds, timed).values())
            size = max(reader.bytes for reader in readers)
            times = (f"{statistics.median(each):,.1f}" for each in found)
            report.line(title, *times, report.ratio(old, young), f"{size / 1000:,.0f}")
            slower = statistics.median(a / b for a, b in zip(old, young, strict=True)) > SLOWER
            if slower or (size > LARGEST_PAGE and title not in reads.DOWNLOADS):
                misses.append(title)
    return misses


def _commands(readers: Sequence[Reader]) -> None:
    """Once each, from start to exit. The last three read the whole site."""
    for command in reads.COMMANDS:
        seconds, lines, memory = zip(*(reader.run(command) for reader in readers), strict=True)
        if command == "export_records":
            [(live,)] = readers[-1].site.query("SELECT count(*) FROM records_record WHERE status <> 'void'")
            if lines[-1] - 1 < live:
                raise SystemExit(f"The export has {lines[-1] - 1} rows of {live}.")
        times = (f"{1000 * each:,.0f}" for each in seconds)
        what = f"`{command.split()[0]}`: {lines[-1]:,} lines, {memory[-1]} MB"
        report.line(what, *times, f"{seconds[-1] / seconds[-2]:.2f}", "")
