"""Faults whose message is fit to show to a user. No message quotes a question."""


class ComvasError(Exception):
    pass


class InvalidInput(ComvasError):
    """A question, profile or file that cannot be used as it is."""


class ModelUnavailable(ComvasError):
    """A model or bundle that is missing, damaged or of a kind that cannot be run."""
