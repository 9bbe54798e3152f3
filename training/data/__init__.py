"""The model-written text that the project ships."""

from pathlib import Path

DILEMMAS = Path(__file__).parent / "dilemmas"
SHIPPED_TEXT = Path(__file__).parent / "run"
