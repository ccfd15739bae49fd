"""Pacing plans for courses and workouts: making them, what to expect of them, and their exports."""
