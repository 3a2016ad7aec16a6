"""The storage under every group, against a dict that does the same."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from teem.engine.native.encoding import encoded
from teem.engine.runtime.documents import kept_node
from teem.engine.runtime.heap import new_heap
from teem.engine.runtime.table import ACTIVE, ID, INACTIVE, NO_ROW, Column, Columns, Table


@given(st.integers(0, 10_000))
def test_rows_keep_their_values_and_links_through_any_edits(seed):
    rng, heap = np.random.default_rng(seed), new_heap()
    own, table, columns = (
        (ID, Column("value", float), Column("friend", np.int32, (), NO_ROW, True)),
        Table(heap),
        Columns(heap),
    )
    columns.add(kept_node(heap, encoded({each.name: each.facts() for each in own})))
    table.furnish(columns)
    table.declare(columns)
    values, awake, friends, next_id = {}, set(), {}, 0
    for edit in rng.integers(0, 5, 40):
        ids = table["id"].tolist()
        if edit == 0:
            new = list(range(next_id, next_id := next_id + rng.integers(0, 30)))
            values |= {each: rng.random() for each in new}
            awake |= set(new)
            table.append({"id": np.array(new, np.int64), "value": [values[each] for each in new]})
        elif edit == 1:
            rows = np.flatnonzero(rng.random(len(table)) < rng.random())
            values = {each: value for each, value in values.items() if each not in {ids[row] for row in rows}}
            awake &= set(values)
            table.remove(rows)
        elif edit == 2:
            chosen = rng.random(len(table)) < 0.6
            awake = set(table["id"][chosen].tolist())
            table.arrange(np.where(chosen, ACTIVE, INACTIVE))
        elif edit == 3:
            table.reorder(rng.permutation(table.active))
        else:
            table["friend"][: table.active] = rows = rng.permutation(table.active)
            friends = {ids[row]: ids[friend] for row, friend in enumerate(rows)}
        friends = {each: friend for each, friend in friends.items() if {each, friend} <= awake}
        assert list(zip(table.by_id("id"), table.by_id("value"), strict=True)) == sorted(values.items())
        assert set(table["id"][: table.active]) == awake
        linked = np.flatnonzero(table["friend"] != NO_ROW)
        assert dict(zip(table["id"][linked], table["id"][table["friend"][linked]], strict=True)) == friends
