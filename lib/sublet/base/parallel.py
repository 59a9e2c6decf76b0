"""Spreads work over every core."""

import os
import signal
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, TypeVar

from sublet.base.findings import Failure

T = TypeVar("T")
R = TypeVar("R")
Progress = Callable[[int, int], None]

_job: tuple[Callable[[Sequence[Any]], Iterable[Any]], Sequence[Any], int]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _is_worker() -> bool:
    """Whether this process is a worker, ours or Kapitan's, which may have no children."""
    from multiprocessing import parent_process

    return parent_process() is not None


def _run(start: int) -> list[Any]:
    work, items, batch = _job
    return list(work(items[start : start + batch]))


def _die_with_parent(read_end: int, write_end: int) -> None:
    """Makes this worker exit with its parent. One that outlived a killed compile would hold its lock for ever."""

    def wait() -> None:
        os.read(read_end, 1)
        os._exit(1)

    os.close(write_end)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait, daemon=True).start()


def spread(
    work: Callable[[T], R], items: Sequence[T], progress: Progress | None = None, batch: int = 25
) -> Iterator[R]:
    """The result of `work` for each item, in order. Workers are forked, so only results are pickled."""
    return spread_batches(partial(map, work), items, progress, batch)


def spread_batches(
    work: Callable[[Sequence[T]], Iterable[R]], items: Sequence[T], progress: Progress | None = None, batch: int = 25
) -> Iterator[R]:
    """The same for `work` that takes several items, and has a result for each."""
    starts = range(0, len(items), batch)
    if (workers := min(cores(), len(starts) // 2)) < 2 or _is_worker():
        for start in starts:
            yield from work(items[start : start + batch])
        return

    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
    from multiprocessing import get_context

    global _job
    _job = work, items, batch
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
