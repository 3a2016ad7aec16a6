"""What a timeline, a cue or a loop may tell each animal of a routine that perches."""

import numpy as np

from teem.engine.runtime.table import Column

NO_ORDER = 0
SETTLE = 1
"""Find a perch and stay there."""
WAIT = 2
"""Keep to the air or to the perch, whatever comes."""
FREEZE = 3
"""Wait, and don't fidget either."""

ORDER = Column("order", np.uint8)
