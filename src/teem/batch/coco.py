"""COCO's annotation files. Each annotation has a line of its own, so that any number can be joined."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from teem.errors import TeemError
from teem.version import __version__

_NUMBERS = re.compile(r'\{"id":\d+,"image_id":(\d+),"video_id":\d+,"category_id":(\d+),')
# In a compressed run-length code, a character holds five bits of a number and a flag for more.
_BITS, _MORE, _FIRST_CHARACTER = 5, 32, 48
_MOST_CHARACTERS = 7


def numbers_text(number: int, image: int, video: int, category: int) -> str:
    """How an annotation's line starts."""
    return f'{{"id":{number},"image_id":{image},"video_id":{video},"category_id":{category},'


def write_coco(
    file: Path, videos: list[Any], images: list[Any], categories: Sequence[str], annotations: Iterable[str]
) -> None:
    head = {
        "info": {"description": "Made with teem", "version": __version__},
        "licenses": [],
        "categories": [
            {"id": number, "name": name, "supercategory": "animal"}
            for number, name in enumerate(categories, 1)
        ],
        "videos": videos,
        "images": images,
    }
    with file.open("w", encoding="utf-8", newline="\n") as stream:
        stream.write(json.dumps(head, separators=(",", ":")).removesuffix("}") + ',"annotations":[')
        for number, line in enumerate(annotations):
            stream.write(f"{',' * bool(number)}\n{line}")
        stream.write("\n]}\n")


def join_coco(file: Path, parts: Sequence[Path]) -> None:
    """Join annotation files, each of which has one video."""
    heads = [_head(part) for part in parts]
    categories = sorted({category["name"] for head in heads for category in head["categories"]})
    firsts = [0, *itertools.accumulate(len(head["images"]) for head in heads)]
    videos = [head["videos"][0] | {"id": video} for video, head in enumerate(heads, 1)]
    images = [
        image | {"id": firsts[row] + image["id"], "video_id": row + 1}
        for row, head in enumerate(heads)
        for image in head["images"]
    ]

    def annotations() -> Iterator[str]:
        count = itertools.count(1)
        for row, (part, head) in enumerate(zip(parts, heads, strict=True)):
            renumbered = {each["id"]: categories.index(each["name"]) + 1 for each in head["categories"]}
            with part.open(encoding="utf-8") as lines:
                for found in filter(None, map(_NUMBERS.match, lines)):
                    image, category = firsts[row] + int(found[1]), renumbered[int(found[2])]
                    rest = found.string[found.end() :].rstrip(",\n")
                    yield numbers_text(next(count), image, row + 1, category) + rest

    write_coco(file, videos, images, categories, annotations())


def _head(file: Path) -> Any:
    try:
        with file.open(encoding="utf-8") as lines:
            return json.loads(lines.readline() + "]}")
    except (OSError, ValueError):
        raise TeemError(f"{file}: has been changed; delete its folder, and run this again") from None


def run_length_codes(mask: np.ndarray, nobody: int) -> list[str]:
    """The compressed code of each value's pixels, by rising value, as pycocotools would write it."""
    pixels = mask.T.ravel()
    starts = np.concatenate([[0], np.flatnonzero(pixels[1:] != pixels[:-1]) + 1])
    stops = np.append(starts[1:], len(pixels))
    runs = np.flatnonzero(pixels[starts] != nobody)
    if not len(runs):
        return []
    runs = runs[np.argsort(pixels[starts[runs]], kind="stable")]
    starts, stops, owners = starts[runs], stops[runs], pixels[starts[runs]]
    is_last = np.append(owners[1:] != owners[:-1], True)
    is_first = np.roll(is_last, 1)

    # Each run gives the gap before it and its length, and an owner's last the gap to the end, if any.
    gaps = starts - np.where(is_first, 0, np.roll(stops, 1))
    is_kept = np.column_stack([np.ones((len(runs), 2), bool), is_last & (stops < len(pixels))])
    counts = np.column_stack([gaps, stops - starts, len(pixels) - stops])[is_kept]
    firsts = (np.cumsum(is_kept.sum(axis=1)) - is_kept.sum(axis=1))[is_first]
    places = np.arange(len(counts)) - np.repeat(firsts, np.diff(firsts, append=len(counts)))
    # From its fourth on, a code holds each count's difference from the last but one.
    counts = counts - np.where(places > 2, np.roll(counts, 2), 0)

    shifted = counts[:, None] >> (_BITS * np.arange(_MOST_CHARACTERS))
    has_more = (shifted < -_MORE // 2) | (shifted >= _MORE // 2)
    is_written = np.column_stack([np.ones(len(counts), bool), has_more[:, :-1]])
    text = (
        (_FIRST_CHARACTER + shifted % _MORE + _MORE * has_more)[is_written]
        .astype(np.uint8)
        .tobytes()
        .decode()
    )
    edges = np.concatenate([[0], np.cumsum(is_written.sum(axis=1))])[[*firsts, len(counts)]].tolist()
    return [text[start:stop] for start, stop in itertools.pairwise(edges)]
