"""State machines, which pick each animal's state and target."""
