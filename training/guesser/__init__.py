"""Teaches the embedded engine's guesser from the model's own answers."""
