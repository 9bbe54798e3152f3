"""Lets a row copy what has been read already, instead of reading it again.

A row borrows only from fixed preambles and from rows of its own consultation, so nothing that one
person typed reaches another's row, or outlives the consultation.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from inference.chat import common_length
from inference.embedded.model import Reading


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
