"""Spreads pure work over the cores.

multiprocessing would fork a process that has threads, or run again the script that imported us.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from typing import Any, TypeVar

T = TypeVar("T")

# A worker takes about as long to start as so many files take to index.
_ITEMS_PER_WORKER = 40
_MOST_WORKERS = 8


def _start(stack: ExitStack, job: object) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    worker = stack.enter_context(
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, pipesize=2**20)
    )
    stack.callback(worker.kill)
    assert worker.stdin is not None
    with worker.stdin:
        pickle.dump(job, worker.stdin)
    return worker


def spread(function: Callable[..., T], calls: Sequence[tuple[Any, ...]]) -> Iterator[T]:
    """Yield the function's result for each tuple of arguments, in order. If a worker fails, the rest runs here."""
    count = min(os.cpu_count() or 1, _MOST_WORKERS, len(calls) // _ITEMS_PER_WORKER)
    done = 0
    with suppress(OSError, EOFError, pickle.UnpicklingError), ExitStack() as stack:
        workers = []
        if count > 1:
            workers = [_start(stack, (function, calls[first::count])) for first in range(count)]
        while workers and done < len(calls):
            results = workers[done % count].stdout
            assert results is not None
            yield pickle.load(results)
            done += 1
    for arguments in calls[done:]:
        yield function(*arguments)


if __name__ == "__main__":
    work, share = pickle.load(sys.stdin.buffer)
    for each in share:
        pickle.dump(work(*each), sys.stdout.buffer)
