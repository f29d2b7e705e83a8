import re
import statistics
from collections.abc import Callable, Mapping
from pathlib import Path


def alternate(rounds: int, measures: Mapping[str, Callable[[], float]]) -> dict[str, list[float]]:
    """Each in turn, again and again, so that a slow moment falls on all. The first round only warms up."""
    taken = [{name: measure() for name, measure in measures.items()} for _ in range(rounds + 1)][1:]
    return {name: [each[name] for each in taken] for name in measures}


def spread(values: list[float], digits: int = 0) -> str:
    return f"{statistics.median(values):,.{digits}f} ({min(values):,.{digits}f}–{max(values):,.{digits}f})"


def ratio(ours: list[float], theirs: list[float]) -> str:
    """Taken within each round."""
    return spread([a / b for a, b in zip(ours, theirs, strict=True)], 2)


def line(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def peak_memory(pid: int) -> int:
    """Its own, in MB, or 0 once it has ended. What `wait` reports would include ours."""
    found = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[0]) // 1024 if found else 0
