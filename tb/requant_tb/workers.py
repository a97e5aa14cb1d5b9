"""`map` on local processes or a Dask cluster: in order, and with little in flight."""

import collections
import contextlib
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from typing import Any, TypeVar

from requant_tb.errors import RequantError

T = TypeVar("T")
Map = Callable[[Callable[[int], T], Iterable[int]], Iterator[T]]

_stop: Any = None  # in a local worker, the event that says its result is no longer wanted


def cores() -> int:
    """Those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def abandoned() -> bool:
    """A long task looks at this now and then, so that Ctrl-C need not wait for it."""
    return _stop is not None and bool(_stop.is_set())


@contextlib.contextmanager
def local(count: int) -> Iterator[Map[Any]]:
    if count <= 1:
        yield map
        return
    context = multiprocessing.get_context("spawn")
    stop = context.Event()
    pool = ProcessPoolExecutor(count, context, _start_worker, (stop,))
    try:
        yield _in_order(pool, lambda: count)
    except BrokenExecutor:
        raise RequantError("a worker process was killed, so there is no verdict") from None
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def _start_worker(stop: Any) -> None:
    global _stop
    _stop = stop
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    os.environ["NUMBA_NUM_THREADS"] = "1"


@contextlib.contextmanager
def cluster(address: str) -> Iterator[Map[Any]]:
    """Dask runs a dead worker's tasks again elsewhere, and gives each result once."""
    try:
        import distributed
    except ModuleNotFoundError:
        raise RequantError('--scheduler needs Dask: pip install ".[cluster]"') from None
    try:
        client = distributed.Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise RequantError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        try:
            yield _in_order(
                client.get_executor(pure=False), lambda: sum(client.nthreads().values())
            )
        except (distributed.KilledWorker, distributed.CancelledError) as error:
            raise RequantError(f"the cluster gave up, so there is no verdict: {error}") from None


def _in_order(executor: Executor, width: Callable[[], int]) -> Map[Any]:
    """`Executor.map` would submit everything at once. `width` is asked again: clusters grow."""

    def ordered(function: Callable[[int], T], items: Iterable[int]) -> Iterator[T]:
        pending: collections.deque[Future[T]] = collections.deque()
        for item in items:
            pending.append(executor.submit(function, item))
            if len(pending) > 3 * max(width(), 1):
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    return ordered
