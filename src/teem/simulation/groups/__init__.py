"""The state of each group: its table of animals, its cohorts and modes, and who is awake."""
