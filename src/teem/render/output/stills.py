"""Writing one PNG, or a numbered series of them."""

import contextlib
import functools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin, UnidentifiedImageError

from teem.errors import TeemError
from teem.files import check_replaceable, drafting, whole_output
from teem.readers.picture import opened_picture

# One "#" is more likely part of a name, as in "take #2.png".
_NUMBER = re.compile(r"%(?:0?(\d{1,2}))?d|(#{2,})")
_QUICK_COMPRESSION = 3


def is_numbered(path: Path) -> bool:
    return _NUMBER.search(path.name) is not None


@contextlib.contextmanager
def still_writer(path: Path) -> Iterator[Callable[[np.ndarray], None]]:
    with whole_output(path) as draft:
        yield functools.partial(_save, draft)


@contextlib.contextmanager
def numbered_writer(pattern: Path, numbers: range) -> Iterator[Callable[[np.ndarray], None]]:
    """No frame appears until all are drawn."""
    if len(_NUMBER.findall(pattern.name)) > 1:
        raise TeemError(
            f"{pattern}: has more than one place for the frame's number; keep one, as in %04d.png"
        )
    paths = [_numbered(pattern, number) for number in numbers]
    for path in paths:
        check_replaceable(path, _is_no_other_picture)
    with drafting(paths[0]) as folder:
        drafts = (folder / path.name for path in paths)
        yield lambda picture: _save(next(drafts), picture)
        for path in paths:
            check_replaceable(path, _is_our_picture)
        for path in paths:
            (folder / path.name).replace(path)


def _save(path: Path, picture: np.ndarray) -> None:
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Software", "teem")
    Image.fromarray(picture).save(path, format="PNG", compress_level=_QUICK_COMPRESSION, pnginfo=notes)


def _is_our_picture(path: Path) -> bool:
    with opened_picture(path) as image:
        return image.info.get("Software") == "teem"


def _is_no_other_picture(path: Path) -> bool:
    """The likely clash, with someone's own footage, is told before any work."""
    try:
        return _is_our_picture(path)
    except UnidentifiedImageError:
        return True


def _numbered(pattern: Path, number: int) -> Path:
    def digits(place: re.Match[str]) -> str:
        return str(number).zfill(len(place[2]) if place[2] else int(place[1] or 0))

    return pattern.with_name(_NUMBER.sub(digits, pattern.name))
