"""A rule as a kernel: its arguments packed into 64-bit words, and the few lines that unpack them and loop.

The words are the kernel's only parameters. So a launch costs one call whatever the rule takes, and the card
reads them from its constant memory.
"""

import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from teem.engine.native.cache import installation

# CUDA takes 4 kB of parameters.
MOST_WORDS = 512
BLOCKS_AT, BLOCK_COUNT = range(2)
"""The first two words hold the address of the blocks' starts and stops, and the number of blocks."""

# The mask tells the compiler that rows aren't negative, which lets it drop index checks.
_SOURCE = """\
def kernel(words):
    blocks, first = device_array(words[0], (2 * words[1],), np.int64), 2 * cuda.blockIdx.x
    row, stop = blocks[first] + cuda.threadIdx.x, blocks[first + 1]
{unpacking}
    while row < stop:
        step(row & 0xFFFFFFFFFF, {names})
        row += cuda.blockDim.x
"""


class Kernel(NamedTuple):
    """A rule for arguments of certain types."""

    rule: Callable[..., None]
    source: str
    classes: tuple[type, ...]
    """The named tuples that the source builds."""
    word_count: int

    @property
    def name(self) -> str:
        module = f"{self.rule.__module__.rpartition('.')[2]}."
        return module + self.rule.__qualname__.removeprefix(module)

    @property
    def digest(self) -> str:
        """A digest that changes with any code that the kernel is made of."""
        facts = self.source, [kind.__name__ for kind in self.classes], installation()
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]

    def function(self, step: Any, device_array: Any, cuda: Any) -> Callable[..., None]:
        """Build the kernel's Python function.

        `step` is the ported rule, and `device_array` makes an array from an address, a shape and a type.
        """
        names: dict[str, Any] = {f"Tuple{index}": kind for index, kind in enumerate(self.classes)}
        names |= {"__name__": __name__, "np": np, "cuda": cuda, "step": step, "device_array": device_array}
        # The source is made of types alone: no value and no text of a user's gets into it.
        exec(self.source, names)
        names["kernel"].__qualname__ = self.name
        return names["kernel"]


def packed(
    rule: Callable[..., None], arguments: tuple[Any, ...], address_of: Callable[[Any], int]
) -> tuple[Kernel, np.ndarray]:
    """The kernel for a rule with these arguments, and its words."""
    packer = _Packer(address_of)
    lines = [f"    argument{index} = {packer.add(each)}" for index, each in enumerate(arguments)]
    assert len(packer.words) <= MOST_WORDS
    names = ", ".join(f"argument{index}" for index in range(len(arguments)))
    source = _SOURCE.format(unpacking="\n".join(lines), names=names)
    return Kernel(rule, source, tuple(packer.classes), len(packer.words)), np.array(packer.words, np.int64)


class _Packer:
    def __init__(self, address_of: Callable[[Any], int]) -> None:
        self._address_of = address_of
        self.words, self.classes = [0, 0], list[type]()

    def add(self, value: Any) -> str:
        """Pack a value, and return the expression that unpacks it."""
        if value is None:
            return "None"
        if isinstance(value, tuple):
            if hasattr(value, "_fields") and type(value) not in self.classes:
                self.classes.append(type(value))
            maker = f"Tuple{self.classes.index(type(value))}" if hasattr(value, "_fields") else ""
            return f"{maker}({''.join(f'{self.add(each)}, ' for each in value)})"
        if getattr(value, "shape", ()):
            address = self._word(self._address_of(value))
            shape = "".join(f"{self._word(size)}, " for size in value.shape)
            return f"device_array({address}, ({shape}), np.{_type_name(value.dtype)})"
        number = np.asarray(value)
        if number.dtype.kind == "f":
            whole = f"int{8 * number.itemsize}"
            return f"np.{whole}({self._word(number.view(whole))}).view(np.{number.dtype.name})"
        return f"np.{_type_name(number.dtype)}({self._word(number.astype(np.int64))})"

    def _word(self, value: Any) -> str:
        self.words.append(int(value))
        return f"words[{len(self.words) - 1}]"


def _type_name(dtype: np.dtype) -> str:
    assert dtype.kind in "biuf"
    return "bool_" if dtype.kind == "b" else dtype.name
