"""What a game adds, moves and switches while a world runs."""
