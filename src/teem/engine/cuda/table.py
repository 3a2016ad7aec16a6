"""A table's columns on a card."""

import numpy as np

from teem.engine.cuda.device_array import DeviceArray, first_rows, flat
from teem.engine.cuda.launching import Launcher
from teem.engine.cuda.memory import Memory
from teem.engine.cuda.sorting import gather, hilbert_order
from teem.engine.runtime.table import NO_ROW, Table


def on_card(memory: Memory, table: Table, name: str, *, to_write: bool = False) -> DeviceArray:
    """A column in the order of storage. Without a name, it is the rows in id order."""
    column = table.storage.named(name)
    host, shape, dtype = (
        (column.data, column.shape.tolist(), column.dtype()) if column else (table.order, [], np.int64)
    )
    mirror = memory.shared(host)
    whole = mirror.on_card(to_write=to_write) if mirror else memory.empty(0, np.uint8)
    return DeviceArray(whole.address, (len(table), *shape), np.dtype(dtype), memory.card.index, whole)


def sort(launcher: Launcher, table: Table) -> None:
    """Put the active rows in spatial order. The columns stay where they are, so rules stay bound."""
    memory, count = launcher.memory, table.active
    order = hilbert_order(launcher, first_rows(on_card(memory, table, "position"), count))
    moved_to = memory.empty(count, np.int32)
    launcher.run(_invert, count, order, moved_to)
    for each in table.storage:
        column = first_rows(on_card(memory, table, each.name, to_write=True), count)
        ordered = gather(launcher, column, order, memory.empty(column.shape, column.dtype))
        memory.card.copy(column.address, ordered.address, column.nbytes)
        if each.holds_rows:
            launcher.run(_follow, len(flat(column)), flat(column), moved_to)
    launcher.run(_follow, len(table), on_card(memory, table, "", to_write=True), moved_to)
    table.revision += 1


def _invert(row: int, order: np.ndarray, moved_to: np.ndarray) -> None:
    moved_to[order[row]] = row


def _follow(index: int, rows: np.ndarray, moved_to: np.ndarray) -> None:
    if NO_ROW < rows[index] < len(moved_to):
        rows[index] = moved_to[rows[index]]
