"""The tokens that may be guessed, and what a row's own text says for each."""

from collections.abc import Sequence

import numpy as np

# A candidate's level: not to be guessed, common, in the text, or there after the latest 1 to 4 tokens.
BARRED, COMMON, SEEN = range(3)
LONGEST_RUN = 4
LEVELS = SEEN + LONGEST_RUN + 1


class Candidates:
    """The `common` tokens, then the others in the texts. The first stands for "none of these"."""

    def __init__(self, common: np.ndarray, texts: Sequence[Sequence[int]], vocabulary: int) -> None:
        self.rare = np.setdiff1d(np.concatenate(texts), common)
        self.tokens = np.concatenate([common, self.rare])
        self.places = np.zeros(vocabulary, np.int64)
        self.places[self.tokens] = np.arange(len(self.tokens))
        self._unseen = np.repeat([COMMON, BARRED], [len(common), len(self.rare)])

    def levels(self, text: Sequence[int]) -> np.ndarray:
        tokens = np.asarray(text)
        own, matching = np.full(len(tokens), SEEN), np.ones(len(tokens), bool)
        for back in range(1, min(LONGEST_RUN, len(tokens)) + 1):
            matching[back - 1] = False
            matching[back:] &= tokens[:-back] == tokens[-back]
            own += matching
        levels = self._unseen.copy()
        np.maximum.at(levels, self.places[tokens], own)
        return levels
