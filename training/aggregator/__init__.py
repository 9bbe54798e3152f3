"""The contextual aggregator: make its targets, then fine-tune."""
