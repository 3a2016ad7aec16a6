"""Work that pauses often, so that it can be spread over ticks."""

from collections.abc import Generator
from typing import TypeVar

Result = TypeVar("Result")
Incremental = Generator[None, None, Result]


def finished(steps: Incremental[Result]) -> Result:
    """Run the steps to their end, and return their result."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value
