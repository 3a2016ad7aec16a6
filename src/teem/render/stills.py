"""Writing one PNG, or a numbered series of them."""

import contextlib
import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from teem.errors import TeemError
from teem.files import whole_output

# One "#" is more likely part of a name, as in "take #2.png".
_NUMBER = re.compile(r"%(?:0?(\d{1,2}))?d|(#{2,})")
_QUICK_COMPRESSION = 3


def is_numbered(path: Path) -> bool:
    return _NUMBER.search(path.name) is not None


@contextlib.contextmanager
def still_writer(path: Path) -> Iterator[Callable[[np.ndarray], None]]:
    with whole_output(path) as draft:
        yield lambda picture: Image.fromarray(picture).save(
            draft, format="PNG", compress_level=_QUICK_COMPRESSION
        )


@contextlib.contextmanager
def numbered_writer(pattern: Path) -> Iterator[Callable[[np.ndarray], None]]:
    """No frame appears until all are drawn."""
    if len(_NUMBER.findall(pattern.name)) > 1:
        raise TeemError(
            f"{pattern}: has more than one place for the frame's number; keep one, as in %04d.png"
        )
    numbers = itertools.count()
    with contextlib.ExitStack() as outputs:

        def next_draft() -> Path:
            return outputs.enter_context(whole_output(_numbered(pattern, next(numbers))))

        opened_early = [next_draft()]  # so that a folder that can't be written fails before any work

        def write(picture: np.ndarray) -> None:
            draft = opened_early.pop() if opened_early else next_draft()
            Image.fromarray(picture).save(draft, format="PNG", compress_level=_QUICK_COMPRESSION)

        yield write


def _numbered(pattern: Path, number: int) -> Path:
    def digits(place: re.Match[str]) -> str:
        return str(number).zfill(len(place[2]) if place[2] else int(place[1] or 0))

    return pattern.with_name(_NUMBER.sub(digits, pattern.name))
