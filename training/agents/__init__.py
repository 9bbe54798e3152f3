"""The five moral agents: sample, rank, correct, fine-tune, then reinforce."""
