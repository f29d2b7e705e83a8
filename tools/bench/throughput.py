"""Counterfoil as `serve` runs it, beside the stock view."""

from collections.abc import Callable
from functools import partial

from tools.bench import report
from tools.bench.traffic import COLLECTORS, SOURCES, Ours, Stock
from tools.scratch import Sites
from tools.stock.site import StockSite


def measure(where: Sites, *, rounds: int, seconds: float) -> None:
    ours = Ours(where.site(), seconds)
    ours.add_detailed_type()
    ours.site.serve()
    sites = [where.make(partial(StockSite, users=COLLECTORS, sources=SOURCES)) for _ in range(2)]
    sites[0].start()
    sites[1].start("--config=python:counterfoil.gunicorn_config")
    stock, threaded = (Stock(site, seconds) for site in sites)
    measures: dict[str, Callable[[], float]] = {
        "stock": stock.posts,
        "posts": ours.posts,
        "repeats": ours.repeats,
        "threaded": threaded.posts,
        "saves": ours.saves,
        "api": ours.api,
        "batches": ours.batches,
        "stock cycles": stock.cycles,
        "cycles": ours.cycles,
        "threaded cycles": threaded.cycles,
    }
    ways_in = {
        "saves": "A phone's single entries",
        "api": "API POSTs",
        "posts": "Form POSTs",
        "batches": "Entries in batches of 50",
    }
    measures |= {f"detailed {name}": partial(getattr(ours, name), detailed=True) for name in ways_in}
    found = report.alternate(rounds, measures)
    for traffic in (ours, stock, threaded):
        traffic.check()
    for title, name, against in [
        ("Stock view, POSTs", "stock", ""),
        ("Stock view under our gunicorn settings", "threaded", "stock"),
        *((title, name, "stock") for name, title in ways_in.items()),
        *((f"{title}, in detail", f"detailed {name}", "stock") for name, title in ways_in.items()),
        ("Repeats, against form POSTs", "repeats", "posts"),
        ("Stock view, whole cycles", "stock cycles", ""),
        ("The same under our gunicorn settings", "threaded cycles", "stock cycles"),
        ("Guarded whole cycles", "cycles", "stock cycles"),
    ]:
        ratio = against and report.ratio(found[name], found[against])
        report.line(f"{title}, a second", report.spread(found[name]), ratio)
    report.line("Largest process afterwards, MB", ours.site.largest_process(), "")
