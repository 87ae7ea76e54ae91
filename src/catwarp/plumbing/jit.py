"""numba's compiler, with its cache on disk wherever that can be had."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba import njit


def cached_njit(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like `njit(cache=True)`, which fails in a read-only install whose user has no home to write in."""

    def compiled(function: Callable[..., Any]) -> Any:
        dispatcher = njit(**options)(function)
        with suppress(RuntimeError):  # numba found no folder for its cache, so each run compiles afresh
            dispatcher.enable_caching()
        return dispatcher

    return compiled
