import argparse
import sys
import time
from collections import Counter

from tools.faults import scenes


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{n:,} {what}" for what, n in counts.items())


parser = argparse.ArgumentParser(
    prog="bin/faults", description="Exits 1 unless every count of what is wrong is 0."
)
parser.add_argument(
    "--only", nargs="+", choices=[*scenes.SCENES, "unguarded"], default=[*scenes.SCENES, "unguarded"]
)
parser.add_argument("--submissions", type=int, default=100_000, help="over all the scenes")
parser.add_argument("--seed", default="1")
options = parser.parse_args()

passed = True
for name in options.only:
    scene, share = scenes.SCENES.get(name, (scenes.unguarded, 0.01))
    count, began = max(200, round(options.submissions * share)), time.monotonic()
    found, ledger = scene(count, f"{options.seed} {name}", max(1, count // 8000))
    print(f"\n{name}, {time.monotonic() - began:.0f} s")
    print(f"  {_listed(+Counter(ledger.sizes()))}")
    print(f"  through: {_listed(dict(sorted((+ledger.faults).items())))}")
    print(f"  wrong: {_listed(found)}", flush=True)
    if name == "unguarded":  # The control must fail, or these runs could not see a duplicate.
        passed &= found["duplicated"] > 0
    else:
        passed &= not any(found.values()) and len(ledger.acknowledged) == count
print("\nThe books agree." if passed else "\nFAILED")
sys.exit(not passed)
