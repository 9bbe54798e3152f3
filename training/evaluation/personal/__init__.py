"""The poster's evaluation of personal models."""
