"""Trains and measures the safety classifier."""
