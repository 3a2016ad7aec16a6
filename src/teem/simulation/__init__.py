"""The world, its groups and its clock."""
