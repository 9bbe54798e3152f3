"""Lets a row copy what has been read already, instead of reading it again.

A row borrows only from fixed preambles and from rows of its own consultation, so nothing that one
person typed reaches another's row, or outlives the consultation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.chat import common_length
from inference.embedded.model import Model, Reading

PREAMBLE_BUDGET = 2400


@dataclass(frozen=True)
class Loan:
    lender: Reading
    length: int

    @classmethod
    def longest(cls, tokens: list[int], lenders: Sequence[Reading]) -> "Loan | None":
        loans = (cls(lender, common_length(tokens, lender.confirmed)) for lender in lenders)
        return max(loans, key=lambda loan: loan.length, default=None)


class Loans:
    """The lower stage can come from any lender, the upper only from one with the same adapter."""

    def __init__(self, borrower: Reading, lenders: Sequence[Reading]) -> None:
        self._borrower = borrower
        tokens = borrower.tokens[:-1]  # the last token must be read, for its logits
        self._lower = Loan.longest(tokens, lenders)
        self._upper = Loan.longest(tokens, [one for one in lenders if one.adapter == borrower.adapter])

    def collect(self, running: Sequence[Reading]) -> bool:
        """Copy and return True, unless a lender is still reading the shared part."""
        lower, upper = self._lower, self._upper
        if lower and lower.lender in running and lower.lender.lower.length < lower.length:
            return False
        if upper and upper.lender in running and upper.lender.upper.length < upper.length:
            return False
        if lower:
            self._borrower.borrow_lower(lower.lender, min(lower.length, lower.lender.lower.length))
        if upper:
            length = min(upper.length, upper.lender.upper.length, self._borrower.lower.length)
            self._borrower.upper.copy_from(upper.lender.upper, length)
        return True


class Preambles:
    """The most recently used preambles, each as read under one adapter."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._kept: dict[tuple[str | None, tuple[int, ...]], Reading] = {}

    def all(self) -> list[Reading]:
        return list(self._kept.values())

    def keep(self, reading: Reading, tokens: list[int]) -> None:
        key = (reading.adapter, tuple(tokens))
        kept = self._kept.pop(key, None)
        if kept is None:
            kept = self._model.new_reading(tokens, reading.adapter, len(tokens))
            kept.borrow_lower(reading, len(tokens))
            kept.upper.copy_from(reading.upper, len(tokens))
        self._kept[key] = kept
        while sum(len(one.tokens) for one in self._kept.values()) > PREAMBLE_BUDGET:
            del self._kept[next(iter(self._kept))]
