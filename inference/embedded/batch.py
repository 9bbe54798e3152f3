"""The rows being answered. A step is: schedule, run, update."""

from collections.abc import Mapping, Sequence

import numpy as np

from inference.adapters import Adapter
from inference.embedded.model import Model, Reading
from inference.embedded.row import Row
from inference.embedded.sharing import Loans, Preambles

# Prompt tokens in one step. Fewer while answers are being written, so that those keep flowing.
CHUNK, CHUNK_WHILE_WRITING = 256, 96


class Batch:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._preambles = Preambles(model)
        self._loans: dict[Row, Loans] = {}
        self._guests: set[str] = set()
        self.readings: dict[Row, Reading] = {}

    def host(self, guests: Mapping[str, Adapter]) -> None:
        if guests.keys() != self._guests:
            self._model.host(guests)
            self._guests = set(guests)

    def add(self, rows: Sequence[Row]) -> None:
        for row in rows:
            kin = [reading for other, reading in self.readings.items() if other.outputs is row.outputs]
            self.readings[row] = self._model.new_reading(row.prompt, row.request.adapter, row.capacity)
            self._loans[row] = Loans(self.readings[row], self._preambles.all() + kin)

    def drop_ended(self) -> None:
        self.readings = {row: reading for row, reading in self.readings.items() if not row.over}
        self._loans = {row: loans for row, loans in self._loans.items() if not row.over}
        if not self.readings:
            self._model.rest()

    def step(self) -> None:
        counts = self._schedule()
        results = self._model.read([(self.readings[row], count) for row, count in counts.items()])
        for row, logits in zip(counts, results, strict=True):
            if len(logits):
                self._write(row, self.readings[row], logits)

    def _write(self, row: Row, reading: Reading, logits: np.ndarray) -> None:
        if not row.written and reading.adapter not in self._guests:
            self._preambles.keep(reading, row.preamble)
        guesses = reading.tokens[len(reading.confirmed) :]
        confirmed = 0
        while [token := row.write(logits[confirmed])] == guesses[confirmed:][:1] and not row.over:
            confirmed += 1
        reading.settle(confirmed)
        reading.tokens.append(token)
        guesses = row.guess(reading.tokens)
        reading.tokens += guesses
        reading.guessed = len(guesses)

    def _schedule(self) -> dict[Row, int]:
        running = list(self.readings.values())
        self._loans = {row: loans for row, loans in self._loans.items() if not loans.collect(running)}
        counts = {row: reading.unread for row, reading in self.readings.items() if row.written}
        room = CHUNK_WHILE_WRITING if counts else CHUNK
        reading_prompts = [row for row in self.readings if not row.written and row not in self._loans]
        for row in sorted(reading_prompts, key=lambda row: self.readings[row].unread):
            if count := min(room, self.readings[row].unread):
                room -= count
                counts[row] = self.readings[row].avoid_lone_token(count)
        return counts
