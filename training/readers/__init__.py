"""Readers of public data sets, in their makers' formats, and of a user's own questions."""
