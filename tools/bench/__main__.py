import argparse
import os
import platform

from tools import scratch
from tools.bench import backlog, history, long_actions, month_end, phone, scale, throughput

PARTS = ["throughput", "scale", "backlog", "long", "month", "history", "phone"]

parser = argparse.ArgumentParser(
    prog="bin/bench", description="Each figure is a median, then the least and the most."
)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--database", nargs="+", choices=scratch.DATABASES, default=scratch.DATABASES)
parser.add_argument("--rounds", type=int, default=5)
parser.add_argument("--seconds", type=float, default=2, help="of each slice")
parser.add_argument(
    "--records", type=int, default=1_000_000, help="on the larger site; the smaller has a tenth"
)
options = parser.parse_args()

print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for database in options.database:
    for part in options.only:
        if part == "phone" and database != options.database[-1]:
            continue
        print(f"\n{part} on {database}", flush=True)
        with scratch.on(database) as where:
            if part == "throughput":
                throughput.measure(where, rounds=options.rounds, seconds=options.seconds)
            elif part == "scale":
                sizes = (options.records // 10, options.records)
                scale.measure(where, rounds=options.rounds, seconds=options.seconds, sizes=sizes)
            elif part == "backlog":
                backlog.measure(where, events=options.records // 20)
            elif part == "history":
                history.measure(
                    where, seconds=options.seconds, sizes=(options.records // 10, options.records)
                )
            elif part == "month":
                month_end.measure(where, sizes=(options.records // 50, options.records // 10))
            elif part == "long":
                long_actions.measure(where, sizes=(options.records // 100, options.records // 10))
            else:
                phone.measure(where)
