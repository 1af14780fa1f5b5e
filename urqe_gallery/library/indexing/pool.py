"""A pool of worker processes, so that a decoder that crashes or hangs costs only its file.

Messages are lines of JSON. `multiprocessing` is not used: it unpickles, and runs the
caller's script again in every worker.
"""

import json
import threading
import time
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from itertools import islice
from typing import Any, Self

from urqe_gallery import processes
from urqe_gallery.errors import GalleryError
from urqe_gallery.processes import Process

Message = dict[str, Any]

# Several times what the largest picture we accept takes on a slow machine.
PATIENCE_SECONDS = 180.0
# Requests queued for each worker, so that none idles while results are being stored.
_QUEUED = 16
_TICK_SECONDS = 0.25


class Workers:
    """Up to `size` processes that run `worker.py`, started when first needed."""

    def __init__(self, size: int, arguments: Sequence[str]) -> None:
        self._size = size
        self._arguments = arguments
        self._threads = ThreadPoolExecutor(size, "worker")
        self._idle: deque[Process] = deque()
        self._started: list[Process] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in list(self._started):
            process.kill()
        self._threads.shutdown()
        for process in self._started:
            processes.end(process)

    def answers(self, requests: Iterable[Message]) -> Iterator[list[Message]]:
        """Yield, a few times a second, the requests answered since, each with its answer merged in.

        A request that kills its worker is answered with a "problem".
        """
        waiting = iter(requests)
        running: set[Future[Message]] = set()
        while True:
            room = self._size * _QUEUED - len(running)
            running.update(self._threads.submit(self._ask, each) for each in islice(waiting, room))
            if not running:
                return
            done, running = wait(running, _TICK_SECONDS, FIRST_COMPLETED)
            yield [future.result() for future in done]

    def _ask(self, request: Message) -> Message:
        try:
            process = self._idle.pop()
        except IndexError:
            process = self._start()
        assert process.stdin and process.stdout
        deadline = time.monotonic() + PATIENCE_SECONDS
        watchdog = threading.Timer(PATIENCE_SECONDS, process.kill)
        watchdog.start()
        line = b""
        with suppress(OSError):
            process.stdin.write(json.dumps(request).encode() + b"\n")
            process.stdin.flush()
            line = process.stdout.readline()
        watchdog.cancel()
        has_hung = time.monotonic() >= deadline
        if has_hung or not line.endswith(b"\n"):
            processes.end(process)
            return {**request, "problem": f"The decoder {'hung' if has_hung else 'crashed'} on it"}
        self._idle.append(process)
        return {**request, **json.loads(line)}

    def _start(self) -> Process:
        process = processes.start("urqe_gallery.library.indexing.worker", *self._arguments)
        self._started.append(process)
        assert process.stdout
        greeting = json.loads(process.stdout.readline() or b'{"problem": "It stopped at once."}')
        if "problem" in greeting:
            raise GalleryError(f"A worker process could not start. {greeting['problem']}")
        return process
