"""Guesses a row's next tokens, so that one step of the embedded engine can check several.

A guess changes only the time: each token is still sampled from the model's own odds.
"""
