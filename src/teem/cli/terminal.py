"""Progress and warnings, on standard error."""

import contextlib
import math
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from teem.errors import TeemWarning

# Where there is no terminal to draw a bar on, a line is printed this often.
_LINE_INTERVAL_S = 5.0


def say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show_warnings_plainly() -> None:
    usual = warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any, **more: Any) -> None:
        if issubclass(category, TeemWarning):
            say(f"warning: {message}")
        else:
            usual(message, category, *place, **more)

    warnings.showwarning = show


@contextlib.contextmanager
def progress(doing: str, unit: str = "frame") -> Iterator[Callable[[int, int], None]]:
    """Yield a function to call with the frames, or other units, done and their total."""
    if not sys.stderr.isatty():
        yield _in_lines(doing, unit)
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


@contextlib.contextmanager
def compile_notices() -> Iterator[None]:
    from teem.engine.native.cache import on_compile

    started, last, parts = time.monotonic(), -math.inf, 0

    def notice() -> None:
        nonlocal last, parts
        now, parts = time.monotonic(), parts + 1
        if parts == 1:
            say("Compiling for this machine. That happens once, and takes up to a minute.")
        elif now - last >= _LINE_INTERVAL_S:
            say(f"Compiling: {parts} functions in {now - started:.0f} s")
        else:
            return
        last = now

    with on_compile(notice):
        yield


def _in_lines(doing: str, unit: str) -> Callable[[int, int], None]:
    last = time.monotonic()

    def report(done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LINE_INTERVAL_S:
            last = time.monotonic()
            say(f"{doing}: {unit} {done} of {total}")

    return report
