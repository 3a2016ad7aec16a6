"""A card's memory, and its copies of the host's arrays.

Rules are bound to the host's arrays, as on the CPU, and a kernel gets each one's mirror. Which side is newer
is known from who may have written last, so an array crosses over only when the other side needs it.
"""

import bisect
import math
import weakref
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import numpy as np

from teem.engine.cuda.card import Card
from teem.engine.cuda.device_array import DeviceArray
from teem.engine.native.bridge import address_of, array_at
from teem.errors import TeemError

_ALIGNMENT = 256
# Sizes go up in steps of at most an eighth, so that an array of about the same size reuses a block.
_SIZE_BITS = 4
# What the host changes between ticks is small: the tick, weights, threats and places to go to.
_MOST_WATCHED_BYTES = 65_536


class Memory:
    def __init__(self, card: Card) -> None:
        self.card, self._pool = card, _Pool(card)
        self.bytes_downloaded = self.bytes_uploaded = 0
        self._shared: dict[int, SharedMirror] = {}
        self._shared_starts: list[int] = []
        self._inputs: dict[tuple[int, int], InputMirror] = {}

    def empty(self, shape: int | tuple[int, ...], dtype: Any) -> DeviceArray:
        shape = (shape,) if isinstance(shape, int) else shape
        needed = max(math.prod(shape) * np.dtype(dtype).itemsize, 1)
        step = max(1 << max(needed.bit_length() - _SIZE_BITS, 0), _ALIGNMENT)
        block = _Block(self._pool, -(-needed // step) * step)
        return DeviceArray(block.address, shape, np.dtype(dtype), self.card.index, block)

    def copy_of(self, source: np.ndarray) -> DeviceArray:
        array = self.empty(source.shape, source.dtype)
        self.upload(array, source)
        return array

    def upload(self, target: DeviceArray, source: np.ndarray) -> None:
        assert source.flags.c_contiguous and source.nbytes <= target.nbytes
        if source.nbytes:
            self.bytes_uploaded += source.nbytes
            self.card.upload(target.address, source)

    def download(self, source: DeviceArray, target: np.ndarray | None = None) -> np.ndarray:
        target = np.empty(source.shape, source.dtype) if target is None else target
        assert target.flags.c_contiguous and target.nbytes <= source.nbytes
        if target.nbytes:
            self.bytes_downloaded += target.nbytes
            self.card.download(source.address, target)
        return target

    def share(self, host: np.ndarray, is_written_by_rules: bool) -> None:
        """Mirror some bytes of the heap, which both sides write. Any part is then found on the card."""
        if len(host):
            start = address_of(host)
            self._shared[start] = SharedMirror(
                self, array_at(start, host.shape, host.dtype, None), is_written_by_rules
            )
            bisect.insort(self._shared_starts, start)

    def shared(self, host: np.ndarray) -> "SharedMirror | None":
        address = address_of(host)
        place = bisect.bisect_right(self._shared_starts, address) - 1
        mirror = self._shared[self._shared_starts[place]] if place >= 0 and host.size else None
        return mirror if mirror and address < self._shared_starts[place] + len(mirror.host) else None

    def mirror(self, host: np.ndarray) -> "SharedMirror | InputMirror":
        """The mirror of a host's array, which lasts until the array is forgotten."""
        key = address_of(host), host.nbytes
        return (
            self.shared(host)
            or self._inputs.get(key)
            or self._inputs.setdefault(key, InputMirror(self, host))
        )

    def forget(self, is_in_use: Callable[[int], bool]) -> None:
        """Let go of the mirrors of all other addresses."""
        self._shared = {start: each for start, each in self._shared.items() if is_in_use(start)}
        self._shared_starts = sorted(self._shared)
        self._inputs = {key: each for key, each in self._inputs.items() if is_in_use(key[0])}
        self._pool.release_free_blocks()


class _Pool:
    """An allocator that reuses blocks, since freeing one waits for the card. One queue makes reuse safe.

    Each block's finalizer keeps it alive, so it must hold no block, or neither would ever go.
    """

    def __init__(self, card: Card) -> None:
        self._card = card
        self._free_blocks: defaultdict[int, list[int]] = defaultdict(list)
        weakref.finalize(self, _free, card, self._free_blocks).atexit = False

    def take(self, size: int) -> int:
        return self._free_blocks[size].pop() if self._free_blocks[size] else self._allocated(size)

    def release_free_blocks(self) -> None:
        _free(self._card, self._free_blocks)

    def recycle(self, size: int, address: int) -> None:
        self._free_blocks[size].append(address)

    def _allocated(self, size: int) -> int:
        if (address := self._card.allocate(size)) is None:
            self.release_free_blocks()
            address = self._card.allocate(size)
        if address is None:
            raise TeemError(
                f"cuda:{self._card.index} has no room for {size / 1e6:,.0f} MB more; "
                "use fewer animals, or close what else is using the card"
            )
        return address


def _free(card: Card, spare: dict[int, list[int]]) -> None:
    for addresses in list(spare.values()):
        while addresses:
            card.free(addresses.pop())


class _Block:
    """An allocation. When the last array that holds it has gone, it is free for reuse."""

    def __init__(self, pool: _Pool, size: int) -> None:
        self.address = pool.take(size)
        weakref.finalize(self, pool.recycle, size, self.address).atexit = False


class SharedMirror:
    """The mirror of an array that both the host and the card write, such as a table's column."""

    def __init__(self, memory: Memory, host: np.ndarray, is_written_by_rules: bool) -> None:
        self.host, self._memory, self._is_written_by_rules = host, memory, is_written_by_rules
        self._array: DeviceArray | None = None
        self.is_host_behind, self._is_card_behind = False, True

    def address_of(self, view: np.ndarray) -> int:
        return self._device_array().address + (view.ctypes.data - self.host.ctypes.data if view.size else 0)

    def on_host(self, *, to_write: bool) -> np.ndarray:
        if self.is_host_behind:
            self._memory.download(self._device_array(), self.host)
        self.is_host_behind = False
        self._is_card_behind |= to_write
        return self.host

    def on_card(self, *, to_write: bool) -> DeviceArray:
        if self._is_card_behind:
            self._memory.upload(self._device_array(), self.host)
        self._is_card_behind = False
        self.is_host_behind |= to_write
        return self._device_array()

    def before_launch(self) -> None:
        self.on_card(to_write=self._is_written_by_rules)

    def _device_array(self) -> DeviceArray:
        if self._array is None:
            self._array = self._memory.empty(self.host.shape, self.host.dtype)
        return self._array


class InputMirror:
    """The mirror of an array that is not shared. A small one is sent again when the host changes it.

    A large one is sent once. It is a constant such as a terrain, or scratch that only rules touch.
    """

    def __init__(self, memory: Memory, host: np.ndarray) -> None:
        self._memory, self._host, self.array = memory, host, memory.copy_of(host)
        self._sent = host.tobytes() if host.nbytes <= _MOST_WATCHED_BYTES else None

    def address_of(self, view: np.ndarray) -> int:
        return self.array.address

    def before_launch(self) -> None:
        if self._sent is not None and self._sent != (now := self._host.tobytes()):
            self._memory.upload(self.array, self._host)
            self._sent = now

    def replace(self, values: np.ndarray) -> None:
        """Give the card these values in place of the host's, from now on."""
        self._memory.upload(self.array, values)
        self._sent = None
