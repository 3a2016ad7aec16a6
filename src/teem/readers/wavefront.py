"""The line syntax that OBJ and MTL files share."""

import re
from collections.abc import Iterator

from teem.errors import TeemError
from teem.readers.text import decoded

_CONTINUED = re.compile(r"\\[ \t]*$")
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n|$)")


def text_of(data: bytes) -> str:
    # DOS tools end a file with Ctrl-Z, and some exporters with a zero.
    text = decoded(data).rstrip("\0\x1a")
    if "\0" in text:
        raise TeemError("is not text; export it again as Wavefront OBJ or as glTF")
    return text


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
    """Read numbers, with the decimal commas that some exporters write. A bad one raises ValueError."""
    try:
        return list(map(float, rest.split()))
    except ValueError:
        words = rest.partition("#")[0].replace("−", "-").split()
        return [float(word.rstrip(",").replace(",", ".")) for word in words]


def name_in(rest: str) -> str:
    return re.split(r"\s#\s", rest)[0].strip().strip('"')
