"""A hub encoder with our adapter merged in, in 8 bits: the body of the safety classifier and the estimate."""
