"""One request's life in the batch."""

from queue import SimpleQueue

import numpy as np
from tokenizers.decoders import DecodeStream

from inference.chat import ChatTokenizer
from inference.engine import MIN_P, Output, Request

LONG_QUESTION_TOKENS = 400


class Row:
    def __init__(self, request: Request, outputs: SimpleQueue[Output], tokenizer: ChatTokenizer) -> None:
        self.request = request
        self.outputs = outputs
        self.prompt = tokenizer.encode(request.prompt)
        self.preamble = tokenizer.preamble(request.prompt)
        self.capacity = len(self.prompt) + request.max_tokens
        self.is_long = len(self.prompt) - len(self.preamble) > LONG_QUESTION_TOKENS
        self.written = 0
        self.over = False
        self._tokenizer = tokenizer
        self._decoder = DecodeStream(ids=tokenizer.encode_text(request.prompt.opening))
        self._random = np.random.default_rng(request.seed % 2**64)

    def write(self, state: np.ndarray, logits: np.ndarray) -> int:
        """Choose the next token and send its text."""
        if self.written < self.request.min_tokens:
            logits[list(self._tokenizer.special_ids)] = -np.inf
        token = sample(logits, self.request.temperature, self._random)
        self.written += 1
        if self.request.observer:
            self.request.observer(token, state, logits)
        if token in self._tokenizer.special_ids:
            self.end(Output(self.request, "", "stop"))
            return token
        text = self._decoder.step(self._tokenizer.plain, token) or ""
        if self.written >= self.request.max_tokens:
            self.end(Output(self.request, text, "length"))
        else:
            self.outputs.put(Output(self.request, text))
        return token

    def end(self, last: Output) -> None:
        if not self.over:
            self.over = True
            self.outputs.put(last)


def sample(logits: np.ndarray, temperature: float, random: np.random.Generator) -> int:
    if temperature == 0:
        return int(logits.argmax())
    odds = (logits - logits.max()) / temperature
    likely = np.flatnonzero(odds >= np.log(MIN_P))
    cumulative = np.exp(odds[likely], dtype=np.float64).cumsum()
    return int(likely[np.searchsorted(cumulative, random.random() * cumulative[-1])])
