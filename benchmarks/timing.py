"""Timing rivals in turn, so that a busy machine slows them alike."""

import time
from collections.abc import Callable
from statistics import median


def side_by_side(rivals: dict[str, Callable[[], object]], rounds: int, warm_up: bool = True) -> dict[str, float]:
    """Each rival's median time in seconds."""
    times_s: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(rounds + warm_up):
        for name, work in rivals.items():
            started = time.perf_counter()
            work()
            times_s[name].append(time.perf_counter() - started)
    return {name: median(taken[warm_up:]) for name, taken in times_s.items()}


def report(times_s: dict[str, float]) -> None:
    """Ratios are to the first rival."""
    first = next(iter(times_s.values()))
    for name, taken in times_s.items():
        print(f"{name:<55}{1000 * taken:>12.1f} ms{taken / first:>8.2f}x")
    print(flush=True)
