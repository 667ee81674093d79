"""A second thread for SQLite, which then indexes one batch while Python reads the next."""

import sys
from collections.abc import Callable
from contextlib import ExitStack
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

# The thread needs the GIL for a moment around each statement, and by default waits 5 ms for it.
_SWITCH_SECONDS = 0.0002


class Relay:
    """Runs one task at a time. No thread is made until the first one."""

    def __init__(self) -> None:
        self._pool: ThreadPoolExecutor | None = None
        self._running: Future[None] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._cleanup:
            self.wait()

    def start(self, task: Callable[[], None]) -> None:
        if self._pool is None:
            from concurrent.futures import ThreadPoolExecutor

            self._cleanup.callback(sys.setswitchinterval, sys.getswitchinterval())
            sys.setswitchinterval(_SWITCH_SECONDS)
            self._pool = self._cleanup.enter_context(ThreadPoolExecutor(1))
        self.wait()
        self._running = self._pool.submit(task)

    def wait(self) -> None:
        running, self._running = self._running, None
        if running:
            running.result()
