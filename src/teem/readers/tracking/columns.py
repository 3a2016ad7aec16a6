"""Which column of a table of tracks holds what."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, NoReturn

from teem.errors import TeemError, unknown
from teem.readers.spreadsheet import Sheet, plain_heading
from teem.readers.tracking.units import name_and_unit

# The likeliest name comes first.
_NAMES = {
    "id": "id track_id track individual animal_id animal fish_id fish particle individual_local_identifier "
    "individual_id identity trackid tracklet trajectory traj_id object_id obj_id bird_id bird subject "
    "tag_local_identifier tag_id tag device_id",
    "time": "time t seconds timestamp time_stamp datetime date_time position_t elapsed_time elapsed "
    "time_utc timestamp_utc utc_datetime utc_timestamp utc_time milliseconds ms minutes hours",
    "date": "date utc_date",
    "frame": "frame frame_number frame_id frames frame_idx frame_index frame_no frame_num",
    **{axis: f"{axis} pos_{axis} position_{axis} {axis}_pos {axis}_position" for axis in "xyz"},
    **{f"v{axis}": f"v{axis}" for axis in "xyz"},
    "longitude": "longitude location_long lon long lng decimal_longitude",
    "latitude": "latitude location_lat lat decimal_latitude",
    "easting": "easting utm_easting",
    "northing": "northing utm_northing",
    "height": "height_above_msl height_above_ellipsoid altitude alt elevation height",
    **{name: name for name in ("group", "state", "visible", "missing")},
}
ROLES = {role: names.split() for role, names in _NAMES.items()}

_AXIS_LAST = re.compile(r"(?P<part>.+?)(?:_|(?<=\d))(?P<axis>[xyz]|likelihood)")
_AXIS_FIRST = re.compile(r"(?P<axis>[xyz])(?:_|(?=\d))(?P<part>.+)")
# These have an x and a y, but are no places.
_NO_PLACE = re.compile(
    r"(?:^|_)(?:v|vel|velocity|speed|a|acc|accel|acceleration|force|heading|dir|direction|orientation|"
    r"mag|magnetic|gyro|size|scale|std|sd|var|err|error|delta|diff)(?:_|\d|$)"
)
_MOST_HEADER_ROWS = 3


class Column(NamedTuple):
    place: int
    heading: str
    name: str
    unit: str


class Columns:
    """A sheet's columns by their roles. `chosen` has the headings that the user gave to roles."""

    def __init__(self, sheet: Sheet, chosen: Mapping[str, str]) -> None:
        self.sheet, self.chosen = sheet, chosen
        self._all = [Column(at, each, *name_and_unit(each)) for at, each in enumerate(sheet.headings)]
        for role, heading in chosen.items():
            if not self.candidates(role):
                fault = unknown("column", heading, sheet.headings, lists=True)
                raise TeemError(f"{sheet.path}: {role}: {fault}")

    def candidates(self, role: str) -> list[Column]:
        if (heading := self.chosen.get(role)) is not None:
            exact = [each for each in self._all if each.heading == heading.strip()]
            return exact or [
                each for each in self._all if plain_heading(each.heading) == plain_heading(heading)
            ]
        free = [each for each in self._all if each.heading not in self.chosen.values()]
        return [each for name in ROLES[role] for each in free if each.name == name]

    def find(self, role: str) -> Column | None:
        found = self.candidates(role)
        duplicates = [each for each in found if each.name == found[0].name]
        # A time in two units is the same time, but a place in pixels is not the place in centimeters.
        plain = [
            each for each in duplicates if plain_heading(each.heading) == plain_heading(duplicates[0].heading)
        ]
        if len(plain if role == "time" else duplicates) > 1:
            bare = [each for each in duplicates if plain_heading(each.heading) == each.name]
            return bare[0] if len(bare) == 1 else self._refuse_duplicates(role, *duplicates[:2])
        return found[0] if found else None

    def parts(self) -> dict[str, dict[str, Column]]:
        """The columns such as head.x, X#wcentroid or x1: by what they follow, and then by axis."""
        parts: dict[str, dict[str, Column]] = {}
        for column in self._all:
            found = _AXIS_LAST.fullmatch(column.name) or _AXIS_FIRST.fullmatch(column.name)
            if found and not _NO_PLACE.search(found["part"]):
                first = parts.setdefault(found["part"], {}).setdefault(found["axis"], column)
                if first is not column:
                    self._refuse_duplicates(found["axis"], first, column)
        return {part: axes for part, axes in parts.items() if {"x", "y"} <= axes.keys()}

    def take_units_from_rows(self) -> None:
        """Take units from any rows of other names and of units that follow the header, as TrackMate's do."""
        for _ in range(min(_MOST_HEADER_ROWS, len(self.sheet.rows) - 1)):
            row = [cell.strip() for cell in self.sheet.rows[0]] + [""] * len(self._all)
            if re.search(r"\d", "".join(row)):
                return
            for column in self._all:
                stated = name_and_unit(f"a {row[column.place]}")[1]
                self._all[column.place] = column._replace(unit=column.unit or stated)
            del self.sheet.rows[0], self.sheet.lines[0]

    def _refuse_duplicates(self, role: str, first: Column, second: Column) -> NoReturn:
        raise TeemError(
            f"{self.sheet.path}: two columns could be {role}: {first.heading!r} and {second.heading!r}; "
            f"rename one, or {how_to_choose(role, second)}"
        )


def how_to_choose(role: str, column: Column) -> str:
    return f'choose with columns={{"{role}": "{column.heading}"}} (--column "{role}={column.heading}")'


def is_header(cells: Sequence[str], chosen: Mapping[str, str]) -> bool:
    names = {name_and_unit(cell)[0] for cell in cells}
    pairs = ("x", "y"), ("longitude", "latitude"), ("easting", "northing")
    if any(all(names.intersection(ROLES[role]) for role in pair) for pair in pairs):
        return True
    found = [_AXIS_LAST.fullmatch(name) or _AXIS_FIRST.fullmatch(name) for name in names]
    xs, ys = ({each["part"] for each in found if each and each["axis"] == axis} for axis in "xy")
    return bool(xs & ys or {*map(plain_heading, chosen.values())} & {*map(plain_heading, cells)})
