"""State machines that pick each animal's state."""
