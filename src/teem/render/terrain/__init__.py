"""Drawing the ground and the water."""
