"""Directing a shot: a timeline of actions, cues that animals meet, and laps that close into a loop."""
