"""Tables of state, and running rules over their rows."""
