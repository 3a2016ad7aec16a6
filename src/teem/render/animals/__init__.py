"""Drawing animals and the shapes of their shadows."""
