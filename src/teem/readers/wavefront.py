"""The line syntax that OBJ and MTL files share."""

import codecs
import re
from collections.abc import Iterator

from teem.errors import TeemError

_CONTINUED = re.compile(r"\\[ \t]*$")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    # DOS tools end a file with Ctrl-Z, and some exporters with a zero.
    data = data.rstrip(b"\0\x1a")
    if b"\0" in data:
        raise TeemError("is not text; export it again as Wavefront OBJ or as glTF")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def statements(text: str) -> Iterator[tuple[int, str, str]]:
    """Each statement's line number, its keyword in lowercase, and the rest of it."""
    begun: list[str] = []
    for number, match in enumerate(_LINE.finditer(text), start=1):
        line = match[1]
        if "\\" in line and _CONTINUED.search(line) and (begun or not line.lstrip().startswith("#")):
            begun.append(_CONTINUED.sub(" ", line))
            continue
        if begun:
            line, begun = "".join([*begun, line]), []
        words = line.split(None, 1)
        if words and words[0][0] != "#":
            yield number, words[0].lower(), words[1] if len(words) > 1 else ""


def numbers(rest: str) -> list[float]:
    """Raises ValueError. Exporters that follow the system's language write decimal commas."""
    try:
        return list(map(float, rest.split()))
    except ValueError:
        words = rest.partition("#")[0].replace("−", "-").split()
        return [float(word.rstrip(",").replace(",", ".")) for word in words]


def name_in(rest: str) -> str:
    return re.split(r"\s#\s", rest)[0].strip().strip('"')
