"""The one way a loop is compiled. Importing this module imports numba, so import it late."""

from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec, TypeVar, cast

import numba

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")

# Enough freedom to vectorise sums, while infinities and NaN keep their meaning.
FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def compiled(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
    """Compile on first call, keep the result on disk, and run without the GIL."""
    kernel = numba.njit(function, nogil=True, fastmath=FAST_MATH, error_model="numpy")
    with suppress(RuntimeError):  # Nowhere to write a cache: compile once a process instead.
        kernel.enable_caching()
    return cast(Callable[Parameters, Result], kernel)
