"""The time of each row in seconds, from frames, numbers in any unit, dates or times of day."""

import re
from datetime import UTC, datetime

import numpy as np

from teem.errors import TeemError
from teem.readers.spreadsheet import MISSING, Sheet
from teem.readers.tracking.columns import Column, Columns
from teem.readers.tracking.sightings import warn, warn_unused
from teem.readers.tracking.units import FRAMES, SECONDS

_DAY_S = 86400
# As seconds since 1970, a number over this is in the year 5000.
_LATEST_UNIX_S = 1e11
_DATE = re.compile(r"(\d{4}|\d\d?)([-/.])(\d\d?)\2(\d{4}|\d\d?)(?:[T ,_]+(.*))?")
_CLOCK = re.compile(r"(?:(\d{1,9}):)?(\d{1,9}):(\d\d(?:[.,]\d+)?) ?([AP]M)? ?(Z|UTC|GMT|[-+][\d:]+)?")
_IS_DATED = re.compile(r":|^\d+([-/])\d+\1\d|^\d\d?\.\d\d?\.\d{4}|^\d{8}T")


def frame_rate(fps: float | None, place: str = "") -> float:
    if fps is None or not 0 < fps < np.inf:
        raise TeemError(f"{place}has frames but no times; give their rate with fps (--fps)")
    return fps


def times_of(columns: Columns, fps: float | None) -> tuple[np.ndarray, float | None]:
    """Each row's time in s or NaN, and the file's unit in s, which is None if it counts frames."""
    sheet, frame, time, date = columns.sheet, *map(columns.find, ("frame", "time", "date"))
    if time and time.unit in FRAMES:
        frame, time = frame or time, None
    if frame and ((fps is not None and "time" not in columns.chosen) or not time):
        return sheet.numbers(frame.place, is_whole=True) / frame_rate(fps, f"{sheet.path}: "), None
    if not (time := time or date):
        raise TeemError(
            f"{sheet.path}: needs a column time or frame; it has {', '.join(sheet.headings):.400}. "
            "Name it with columns (--column time=NAME)"
        )
    if any(map(_IS_DATED.search, sheet.cells(time.place)[:100])):
        warn_unused(sheet.path, f"{time.heading!r} has dates or times of day", fps=fps)
        return _dated(sheet, time, date), 1
    numbers = sheet.numbers(time.place)
    unit = time.unit or (time.name if time.name in SECONDS else "")
    if unit not in SECONDS and fps is not None and not (numbers % 1 > 0).any():
        warn(
            sheet.path,
            f"{time.heading!r} is read as frames, since it has whole numbers and fps is given; "
            "if they are seconds, leave out fps (--fps)",
        )
        return numbers / fps, None
    warn_unused(sheet.path, f"{time.heading!r} has times, and there is no column of frames", fps=fps)
    if unit not in SECONDS:
        largest = np.abs(np.nan_to_num(numbers)).max()
        guess = next((each for each in ("s", "ms", "us") if largest * SECONDS[each] < _LATEST_UNIX_S), "ns")
        if unit or guess != "s":
            warn(
                sheet.path,
                f"{time.heading!r} is read in {guess}; if it is in {'ms' if guess == 's' else 's'} "
                "or another unit, put that in brackets after its name",
            )
        unit = guess
    return numbers * SECONDS[unit], SECONDS[unit]


def _dated(sheet: Sheet, time: Column, date: Column | None) -> np.ndarray:
    """Seconds since 1970 in UTC, or since midnight where there is no date."""
    cells = ["" if cell.lower() in MISSING else cell.upper() for cell in sheet.cells(time.place)]
    if date and any(map(_CLOCK.fullmatch, cells[:100])):
        cells = [cell and f"{day} {cell}" for day, cell in zip(sheet.cells(date.place), cells, strict=True)]
    kinds = [*dict.fromkeys(filter(None, cells))]
    if all(map(_CLOCK.fullmatch, kinds[:1])):
        seconds = _of_day(sheet, time, cells, kinds)
    else:
        seconds = _of_dates(sheet, time, cells, kinds)
    known = dict(zip(kinds, seconds.tolist(), strict=True))
    return np.array([known.get(cell, np.nan) for cell in cells])


def _of_day(sheet: Sheet, time: Column, cells: list[str], kinds: list[str]) -> np.ndarray:
    seconds = np.empty(len(kinds))
    for index, cell in enumerate(kinds):
        if not (clock := _CLOCK.fullmatch(cell)):
            sheet.refuse(cells.index(cell), time.place, "is no time such as 06:00:10; mend it")
        if not (clock[1] or clock[4] or time.unit.startswith(("h", "m")) or len(clock[3]) > 2):
            fault = "could be hours and minutes, or minutes and seconds; write all three, as 06:00:10"
            sheet.refuse(cells.index(cell), time.place, fault)
        seconds[index] = _since_midnight(clock, has_hours=bool(clock[4]) or time.unit.startswith("h"))
    ordered = np.sort(seconds)
    if len(kinds) > 1 and ordered[-1] < _DAY_S and np.diff(ordered).max() > _DAY_S * 0.75:
        fault = "could be early on the same day, or past midnight on the next; add a column of dates"
        sheet.refuse(cells.index(kinds[int(seconds.argmin())]), time.place, fault)
    return seconds


def _since_midnight(clock: re.Match[str], *, has_hours: bool) -> float:
    """A clock's seconds since midnight. `has_hours` says what a clock of two numbers starts with."""
    parts = [float(part.replace(",", ".")) for part in clock.group(1, 2, 3) if part]
    hours, minutes, seconds = [*parts, 0][:3] if has_hours else [0, *parts][-3:]
    if clock[4]:
        hours = hours % 12 + 12 * (clock[4] == "PM")
    return 3600 * hours + 60 * minutes + seconds


def _of_dates(sheet: Sheet, time: Column, cells: list[str], kinds: list[str]) -> np.ndarray:
    readings, most_read = [], 0
    is_year_first = all(cell[:4].isdigit() for cell in kinds)
    for is_day_first in (True,) if is_year_first else (True, False):
        moments = []
        try:
            for cell in kinds:
                moments.append(_moment(cell, is_day_first))
        except (ValueError, OverflowError):
            most_read = max(most_read, len(moments))
            continue
        for cell, (_, has_zone) in zip(kinds, moments, strict=True):
            if has_zone != moments[0][1]:
                fault = "could be in UTC or in local time; give a time zone in every row, or in none"
                sheet.refuse(cells.index(kinds[0] if has_zone else cell), time.place, fault)
        readings.append(np.array([seconds for seconds, _ in moments]))
    if not readings:
        fault = "is no date and time such as 2024-05-01 06:00:10; mend it"
        sheet.refuse(cells.index(kinds[most_read]), time.place, fault)
    # Within one day, both readings give the same durations.
    if np.ptp(readings[0] - readings[-1]) > 1:
        fault = "could have the day or the month first; write dates as 2024-05-01"
        sheet.refuse(cells.index(kinds[0]), time.place, fault)
    return readings[0]


def _moment(cell: str, is_day_first: bool) -> tuple[float, bool]:
    """A date's seconds since 1970, and whether it names a time zone. Without one, UTC serves."""
    try:
        moment, later = datetime.fromisoformat(cell), 0.0
    except ValueError:
        # A spreadsheet has rewritten it in its country's way.
        if not (date := _DATE.fullmatch(cell)) or not (clock := _CLOCK.fullmatch(date[5] or "0:00")):
            raise
        year, month, day = map(int, date.group(1, 3, 4))
        if len(date[1]) < 4:
            year, month, day = (day, month, year) if is_day_first else (day, year, month)
        zone = "Z" if clock[5] in ("UTC", "GMT") else clock[5] or ""
        moment = datetime.fromisoformat(f"{year + 2000 * (year < 100):04}-{month:02}-{day:02}T00:00{zone}")
        later = _since_midnight(clock, has_hours=True)
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() + later, moment.tzinfo is not None
