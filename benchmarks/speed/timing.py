"""Clocks and small formats."""

import time
from collections.abc import Callable

import numpy as np


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def median_seconds(action: Callable[[], object], repeats: int) -> float:
    """After one run that warms the caches."""
    action()
    return float(np.median([seconds(action) for _ in range(repeats)]))


def ms(duration: float) -> str:
    return f"{duration * 1000:,.1f} ms" if duration < 0.1 else f"{duration * 1000:,.0f} ms"
