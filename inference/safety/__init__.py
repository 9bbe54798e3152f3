"""Recognises emergencies in questions, and harm in answers."""
