"""Personal models: the five agents' blend for one profile, tuned by RL on that profile's reward."""
