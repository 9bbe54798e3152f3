"""An answer being written, which always ends at the end of a sentence."""

from collections.abc import Iterator, Sequence
from itertools import islice
from queue import SimpleQueue

from inference.engine import Engine, Output, Request
from inference.errors import ModelUnavailable
from inference.sentences import close_quotation, sentence_ends

_IN_FLIGHT = 32


class Draft:
    def __init__(self, request: Request, max_sentences: int) -> None:
        self.request = request
        self.text = request.prompt.opening
        self.over = False
        self.error = ""
        self._max_sentences = max_sentences
        self._settled = 0
        self._shown = 0

    @property
    def settled_text(self) -> str:
        return self.text[: self._settled]

    def take_new_text(self) -> str:
        new_text, self._shown = self.text[self._shown :], len(self.text)
        return new_text

    def add(self, output: Output) -> list[str]:
        """Take the next token, and return the sentences that it settles."""
        if output.end == "error":
            self.over, self.error = True, output.text
            return []
        self.text = (self.text + output.text).lstrip()
        self.over = output.end is not None
        ends = sentence_ends(self.text)
        rest = self.text[max(ends, default=len(self.request.prompt.opening)) :]
        if output.end == "stop" and any(map(str.isalpha, rest)):
            # The model meant to end here, and left out the full stop.
            self.text = self.text.rstrip(" \n,;:") + "."
            ends.append(len(self.text))
        if not self.over:
            # "3." may become "3.5", and "etc." may go on: wait for the next word.
            ends = [end for end in ends if self.text[end:].strip()]
        ends = ends[: self._max_sentences]
        if self.over or len(ends) == self._max_sentences:
            self.over, self.text = True, close_quotation(self.text[: max(ends, default=0)])
            if ends:
                ends[-1] = len(self.text)
            else:
                self.error = "The model did not finish a sentence."
        sentences = []
        for end in ends:
            if end > self._settled:
                sentences.append(self.text[self._settled : end].strip())
                self._settled = end
        return sentences


def write_all(engine: Engine, drafts: Sequence[Draft]) -> Iterator[Draft]:
    """Write drafts outside a consultation, yielding each as it ends. One with no sentence has no text."""
    outputs: SimpleQueue[Output] = SimpleQueue()
    unfinished: dict[Request, Draft] = {}
    queued = iter(drafts)
    try:
        while True:
            joining = {draft.request: draft for draft in islice(queued, _IN_FLIGHT - len(unfinished))}
            if joining:
                engine.submit(list(joining), outputs)
                unfinished |= joining
            if not unfinished:
                return
            output = outputs.get()
            if output.end == "error":
                raise ModelUnavailable(output.text)
            if draft := unfinished.get(output.request):
                draft.add(output)
                if draft.over:
                    engine.cancel(draft.request)
                    yield unfinished.pop(draft.request)
    finally:
        for request in unfinished:
            engine.cancel(request)
