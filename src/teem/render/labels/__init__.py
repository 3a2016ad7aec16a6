"""Ground truth for a picture: which pixels show which animal."""
