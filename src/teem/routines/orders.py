"""What a timeline, a cue or a loop may tell each animal of a routine that perches."""

import numpy as np

from teem.engine.runtime.table import Column

NO_ORDER, SETTLE, WAIT, FREEZE = range(4)
"""Live as usual; find a perch and stay; keep to the air or the perch, whatever comes; and don't fidget."""

ORDER = Column("order", np.uint8)
