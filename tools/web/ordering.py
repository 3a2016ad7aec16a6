"""An order of a module's functions in which like ones are neighbors. gzip sees only 32 kB back."""

import numpy as np
from engine.webassembly import OPTIONAL

from web.sections import bodies_of, names_of, renamed

# Calls of the first functions take one byte, so the most called ones stay there.
_STAYING = 127
_RUN_BYTES, _WINDOW_BYTES = 6, 16_000


def with_ranks_as_names(wasm: bytes) -> tuple[bytes, int]:
    """For wasm-opt's --reorder-functions-by-name, and the number of the core's functions, which come first.

    The module must import no function.
    """
    bodies, names = bodies_of(wasm), names_of(wasm)
    optional = [index for index, name in names.items() if name.startswith(OPTIONAL)]
    core = sorted(set(range(len(bodies))) - set(optional))
    order = core[:_STAYING]
    for part in (core[_STAYING:], optional):
        order += [part[each] for each in _alike_first([bodies[index] for index in part])]
    return renamed(wasm, [f"f{rank:05}" for rank in np.argsort(order)]), len(core)


def _alike_first(bodies: list[bytes]) -> list[int]:
    """The next is always the one with the greatest share of its runs of bytes among those just before."""
    codes: dict[bytes, int] = {}
    runs = [
        np.unique([codes.setdefault(body[at : at + _RUN_BYTES], len(codes)) for at in range(len(body))])
        for body in bodies
    ]
    counts, every = np.array(list(map(len, runs))), np.concatenate(runs)
    starts, last_seen = np.cumsum(counts) - counts, np.full(len(codes), -np.inf)
    order, written = [0], 0
    while len(order) < len(bodies):
        written += len(bodies[order[-1]])
        last_seen[runs[order[-1]]] = written
        shares = np.add.reduceat((last_seen > written - _WINDOW_BYTES)[every], starts, dtype=int) / (
            counts + 20
        )
        shares[order] = -1
        order.append(int(shares.argmax()))
    return order
