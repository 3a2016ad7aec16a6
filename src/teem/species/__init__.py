"""What an animal is, as settings: its species, its body, and mixes of species."""
