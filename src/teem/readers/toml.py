"""TOML files as people save them: any Unicode encoding, any line ends, and Windows paths."""

import re
import tomllib
from pathlib import Path
from typing import Any

from teem.errors import TeemError
from teem.readers.text import decoded

MAX_BYTES = 16 * 2**20
MOST_DEPTH = 32
"""The deepest that lists and tables may lie within each other."""

_PATH_VALUE = re.compile(
    r'(\b(?:file|texture|model|sprite|species|based_on|mask)[ \t]*=[ \t]*")([^"\n\\]*+\\[^"\n]*+)"'
)
# tomllib's memory grows with the square of a key's length.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){200}""")
_MEANT_AS_ESCAPE = re.compile(r"\\\\|\\u[0-9a-fA-F]{4}")
_PLACE = re.compile(r" \(at line (\d+), column (\d+)\)")
_HINTS = (
    (re.compile(r"[\u00a0\u200b\u202f\u3000]"), "it has a no-break or other special space; type it again"),
    (re.compile(r"^```"), "delete the lines of backticks that were copied with it"),
    (re.compile(r"[“”‘’]"), 'use straight quotes (")'),  # noqa: RUF001
    (re.compile(r"=\s*-?\d+,\d+\s*(#|$)"), "write decimals with a point, and no thousands separators"),
    (re.compile(r"=\s*(True|False|TRUE|FALSE)\b"), "write true and false in lower case"),
    (re.compile(r"=\s*\("), "write lists in square brackets"),
    (re.compile(r"=\s*[^\W\d]"), "put text in quotes"),
    (re.compile(r"^\s*\[group\]"), "start each group with [[group]]"),
)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise TeemError(f"{path}: can't be read ({error.strerror}); check its permissions") from None
    if len(data) > MAX_BYTES:
        raise TeemError(f"{path}: is over {MAX_BYTES // 2**20} MB, too large for a TOML file; check the path")
    text = decoded(data).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise TeemError(f"{path}: is not a text file; expected TOML, such as `teem new` writes")
    try:
        return parsed(_PATH_VALUE.sub(_literal_backslashes, text))
    except tomllib.TOMLDecodeError as error:
        raise TeemError(f"{path}: {_explained(str(error), text)}") from None
    except ValueError:
        raise TeemError(f"{path}: a value is nested too deeply or has too many digits; simplify it") from None


def parsed(text: str) -> dict[str, Any]:
    """Parse TOML. Text that isn't TOML, or is nested too deeply, raises ValueError."""
    too_deep = ValueError(f"over {MOST_DEPTH} deep")
    if _ENDLESS_KEY.search(text):
        raise too_deep
    try:
        table = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    level: list[Any] = [table]
    for _ in range(MOST_DEPTH):
        held = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in held for value in values if isinstance(value, dict | list)]
    if level:
        raise too_deep
    return table


def _literal_backslashes(match: re.Match[str]) -> str:
    """Escape the backslashes of a Windows path, which separate folders and don't start escapes."""
    start, value = match.groups()
    if "\\" in _MEANT_AS_ESCAPE.sub("", value):
        value = value.replace("\\", "\\\\")
    return f'{start}{value}"'


def _explained(fault: str, text: str) -> str:
    place = _PLACE.search(fault)
    if not place:
        return f"not valid TOML: {fault}; is it cut short?"
    line = text.split("\n")[int(place[1]) - 1].strip(" \t")
    hint = next((hint for pattern, hint in _HINTS if pattern.search(line)), "mend that line")
    return f"line {place[1]}: not valid TOML ({_PLACE.sub('', fault).lower()}) in `{line[:80]}`; {hint}"
