"""Slow work on another thread, so that the window stays alive."""

import threading
import time
from collections.abc import Callable
from typing import Any

from teem.engine.native.cache import on_compile


class BackgroundTask:
    def __init__(
        self, title: str, work: Callable[["BackgroundTask"], Any], then: Callable[[Any], None]
    ) -> None:
        """`then` gets what `work` returns, on the thread that calls `finish`."""
        self.title = title
        self.is_compiling = False
        self.is_cancelled = False
        """Long work should look at it now and then."""
        self._work, self._then, self._start = work, then, time.monotonic()
        self._result: Any = None
        self._error: Exception | None = None
        # A daemon, so that closing the window doesn't wait for the compiler.
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def is_done(self) -> bool:
        return not self._thread.is_alive()

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._start

    def finish(self) -> None:
        """Wait for the work, and raise what it raised."""
        self._thread.join()
        if self._error is not None:
            raise self._error
        self._then(self._result)

    def _run(self) -> None:
        try:
            with on_compile(lambda: setattr(self, "is_compiling", True)):
                self._result = self._work(self)
        except Exception as error:
            self._error = error
