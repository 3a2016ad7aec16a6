"""Bodies that come from a bake, and bring their pose table and their picture with them."""

from typing import Any

import pydantic

from teem.meshes.table import PoseTable
from teem.species.body import Body
from teem.species.body_sprite import Sprite


class StoredBody(Body):
    """A body from a bake. Its settings say little of how it looks, so it equals only itself."""

    _table: PoseTable = pydantic.PrivateAttr()

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)


def stored_body(table: PoseTable, sprite: Sprite | None, **settings: Any) -> StoredBody:
    body = StoredBody(**settings).model_copy(update={"sprite": sprite})
    body._table = table
    return body


def stored_table(body: StoredBody) -> PoseTable:
    return body._table
