"""The side that answers: it claims queued consultations and writes down what the council says."""
