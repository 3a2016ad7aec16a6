"""Damaged input gives a result or a TeemError. `make fuzz` runs this, and the suite runs a slice."""
