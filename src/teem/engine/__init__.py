"""What knows no animal: compiling and running rules, vectors, random numbers, neighbor search."""
