"""Tiny files in the public data sets' formats, model-written for these tests."""

from pathlib import Path

SAMPLES = Path(__file__).parent
