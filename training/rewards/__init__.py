"""The reward models: which foundations a text speaks for, and whether its conduct is good."""
