"""How a wish becomes motion."""
