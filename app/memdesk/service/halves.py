"""Shares a long run of pure calls with a second process, where that is safe and pays."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Sequence
from itertools import starmap
from typing import Any, TypeVar

Result = TypeVar("Result")
FEWEST_CALLS = 800


def in_halves(function: Callable[..., Result], calls: Sequence[tuple[Any, ...]]) -> list[Result]:
    """The results in order. Whatever becomes of the second process, they are the same."""
    # Only a fork starts soon enough to pay, and only a process with one thread may fork.
    if sys.platform != "linux" or len(calls) < FEWEST_CALLS or threading.active_count() > 1:
        return list(starmap(function, calls))
    import pickle

    middle = len(calls) * 11 // 20  # The child also has to pack its results.
    reader, writer = os.pipe()
    with open(reader, "rb") as inlet, open(writer, "wb") as outlet:
        try:
            child = os.fork()
        except OSError:
            return list(starmap(function, calls))
        if not child:
            try:
                inlet.close()
                outlet.write(pickle.dumps(list(starmap(function, calls[middle:]))))
                outlet.close()
                os._exit(0)
            finally:
                os._exit(1)
        outlet.close()
        first, packed = list(starmap(function, calls[:middle])), inlet.read()
    failed = os.waitpid(child, 0)[1]
    return [*first, *(starmap(function, calls[middle:]) if failed else pickle.loads(packed))]
