"""What compiled code asks of a GPU. Python drives the card, in `engine/cuda`."""

from collections.abc import Callable

from teem.engine.native.kinds import F32s, F64s, I32s, I64s, U8s
from teem.engine.runtime.heap import Struct
from teem.engine.runtime.jobs import Job


class Device(Struct):
    launch: Callable[[Job], None] | None
    share: Callable[[U8s, bool], None] | None
    """Says that an array such as a column lives on both sides, and whether rules write it."""
    fetch: Callable[[U8s, bool], None] | None
    """Brings an array up to date on the host, and is told whether the host will write it."""
    sort: Callable[[int], None] | None
    """Puts the active rows of the table at an address in spatial order."""
    label_clusters: Callable[[F64s, I64s, F64s, I32s, I32s, float, I32s], int] | None
    """Takes the positions, ids, period, neighbors, their counts, the link and the labels. Gives the count."""
    read_clusters: Callable[[I64s, F64s], None] | None
    """Fills in the sizes and centers of the clusters that were last labeled."""
    sum_by_label: Callable[[I32s, F32s, I64s], None] | None
    follow_habitat: Callable[[], None] | None
    """Gives the card the solids and tiles as they are now."""
    relocate_links: Callable[[I64s], None] | None
    """Changes the addresses in some solids' links to the card's."""
