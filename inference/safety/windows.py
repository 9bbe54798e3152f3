"""Cuts text into short overlapping runs of tokens, so that nothing is diluted by what surrounds it."""

from itertools import chain
from pathlib import Path

from sentencepiece import SentencePieceProcessor

from inference.sentences import split_sentences

VOCABULARY_FILE = "sentencepiece.bpe.model"
WINDOW_TOKENS = 64
_HALF = WINDOW_TOKENS // 2
# XLM-RoBERTa numbers its tokens one higher than SentencePiece does, after these of its own.
START, PADDING, END, _UNKNOWN = range(4)


class Windows:
    def __init__(self, folder: Path) -> None:
        self._vocabulary = SentencePieceProcessor(model_proto=(folder / VOCABULARY_FILE).read_bytes())

    def tokens(self, text: str) -> list[int]:
        """In lower case, so that shouting reads like any other text."""
        pieces = self._vocabulary.encode(text.lower().replace("’", "'").encode(errors="ignore"))
        return [piece + 1 if piece else _UNKNOWN for piece in pieces]

    def __call__(self, *texts: str) -> list[list[int]]:
        """Windows hold whole sentences where they can, and any two neighbouring parts share one."""
        parts = [part for text in texts for part in self._parts(text)]
        windows: list[list[int]] = []
        held: list[list[int]] = []
        for part in parts:
            if _length(held) + len(part) > WINDOW_TOKENS:
                windows.append(list(chain(*held)))
                while _length(held) > _HALF:
                    del held[0]
            held.append(part)
        return [*windows, list(chain(*held))] if held else []

    def _parts(self, text: str) -> list[list[int]]:
        parts = []
        for line in text.splitlines():
            for tokens in map(self.tokens, split_sentences(line)):
                count = -(-len(tokens) // _HALF)
                parts += [
                    tokens[at * len(tokens) // count : (at + 1) * len(tokens) // count] for at in range(count)
                ]
        return parts


def _length(parts: list[list[int]]) -> int:
    return sum(map(len, parts))
