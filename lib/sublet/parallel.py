"""Spreads work over every core."""

import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from sublet.findings import Failure

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], None]

_BATCH = 25
_job: tuple[Callable[[Any], Any], Sequence[Any]]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _run(start: int) -> list[Any]:
    work, items = _job
    return [work(item) for item in items[start : start + _BATCH]]


def _die_with_parent(read_end: int, write_end: int) -> None:
    """A worker that outlived a killed compile would hold its lock for ever."""

    def wait() -> None:
        os.read(read_end, 1)
        os._exit(1)

    os.close(write_end)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=wait, daemon=True).start()


def spread(work: Callable[[T], R], items: Sequence[T], progress: Progress | None = None) -> Iterator[R]:
    """Results in order. Workers are forked, so only results are pickled, never the model."""
    starts = range(0, len(items), _BATCH)
    if (workers := min(cores(), len(starts) // 2)) < 2:
        yield from map(work, items)
        return

    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    global _job
    _job = work, items
    pipe = os.pipe()
    pool = ProcessPoolExecutor(workers, get_context("fork"), _die_with_parent, pipe)
    try:
        for start, results in zip(starts, pool.map(_run, starts), strict=True):
            if progress:
                progress(start + len(results), len(items))
            yield from results
    except BrokenProcessPool:
        raise Failure("a worker process was killed, perhaps for lack of memory; run the command again") from None
    finally:
        pool.shutdown(cancel_futures=True)
        for end in pipe:
            os.close(end)
