"""The parts that know no animal: compiling and running rules, vectors, random numbers and spatial search."""
