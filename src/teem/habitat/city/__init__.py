"""Cities: from a plan to solids, plants and perches that stand on the ground."""
