"""Reading the options that are more than a number or a name."""

import re
from typing import TYPE_CHECKING, Any

from teem.errors import TeemError

if TYPE_CHECKING:
    from teem.simulation.view import AnyCamera


def size_from(text: str) -> tuple[int, int]:
    pixels = re.fullmatch(r"\s*(\d{1,9})\s*[xX×,*]\s*(\d{1,9})\s*", text)
    if not pixels:
        raise TeemError(f"--size should be a width and a height such as 1280x720, not {text!r}")
    return int(pixels[1]), int(pixels[2])


def place_from(option: str, text: str | None) -> list[float] | None:
    try:
        place = None if text is None else [float(each) for each in text.strip("[]() ").split(",")]
    except ValueError:
        place = []
    if place is not None and len(place) != 3:
        raise TeemError(f"{option} should be x, y and z in meters, such as 5000,-200,0, not {text!r}")
    return place


def columns_from(texts: list[str] | None) -> dict[str, str] | None:
    columns = {}
    for text in texts or ():
        role, _, heading = text.partition("=")
        if not heading:
            raise TeemError(f"--column should be a role and a heading such as id=track, not {text!r}")
        columns[role.strip().lower()] = heading
    return columns or None


def camera_from(text: str | None, follow: str | None) -> "AnyCamera | None":
    """`text` is a kind, the keys of a `[camera]` table, or both. `follow` is an id or a group."""
    from teem.readers.toml import parsed
    from teem.simulation.view import checked_camera

    table: dict[str, Any] = {}
    if text is not None:
        kind = re.match(r"\s*(\w+)\s*(?:,|$)", text)
        try:
            table = parsed(f"camera = {{{text[kind.end() :] if kind else text}}}")["camera"]
        except ValueError:
            raise TeemError(
                "--camera should be a kind and its keys, such as 'orbit,speed=20' or "
                f"'position=[0,-200,90],target=[0,0,60]', not {text!r:.200}"
            ) from None
        table |= {"kind": kind[1]} if kind else {}
    if follow is not None:
        table["animal"] = int(follow) if re.fullmatch(r"-?\d{1,18}", follow) else follow
    return checked_camera(table or None)
