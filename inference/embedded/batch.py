"""The rows being answered. A step is: schedule, run, update."""

from collections.abc import Mapping, Sequence

from inference.adapters import Adapter
from inference.embedded.model import Model, Prediction, Reading
from inference.embedded.preambles import Preambles
from inference.embedded.row import Row
from inference.embedded.sharing import Loans
from inference.guesser.guesser import Guesser, Lead
from inference.guesser.pace import worth_checking

# Prompt tokens in one step. Fewer while answers are being written, so that those keep flowing.
CHUNK, CHUNK_WHILE_WRITING = 256, 96


class Batch:
    def __init__(self, model: Model, preambles: Preambles, guesser: Guesser) -> None:
        self._model = model
        self._preambles = preambles
        self._guesser = guesser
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
            preambles = self._preambles.lenders(row.request.adapter, row.preamble)
            self._loans[row] = Loans(self.readings[row], preambles + kin)

    def drop_ended(self) -> None:
        self.readings = {row: reading for row, reading in self.readings.items() if not row.over}
        self._loans = {row: loans for row, loans in self._loans.items() if not row.over}
        if not self.readings:
            self._model.rest()

    def step(self) -> None:
        counts = self._schedule()
        predictions = self._model.read([(self.readings[row], count) for row, count in counts.items()])
        leads = {}
        for row, prediction in zip(counts, predictions, strict=True):
            if len(prediction.logits):
                lead = self._write(row, self.readings[row], prediction)
                if not row.over:
                    leads[self.readings[row]] = lead
        chains = worth_checking(self._guesser.guess(list(leads.values())), self._model.pace.fixed_cost)
        for reading, guesses in zip(leads, chains, strict=True):
            reading.tokens += guesses
            reading.guessed = len(guesses)

    def _write(self, row: Row, reading: Reading, prediction: Prediction) -> Lead:
        """Sample tokens for as long as they are the ones that were guessed."""
        if not row.written and reading.adapter not in self._guests:
            self._preambles.keep(reading, row.preamble)
        guesses = reading.tokens[len(reading.confirmed) :]
        for confirmed, (state, logits) in enumerate(zip(*prediction, strict=True)):
            token = row.write(state, logits)
            if row.over or [token] != guesses[confirmed:][:1]:
                break
        reading.settle(confirmed)
        reading.tokens.append(token)
        return Lead(reading.tokens[len(row.preamble) :], state, row.request.max_tokens - row.written - 1)

    def _schedule(self) -> dict[Row, int]:
        running = list(self.readings.values())
        self._loans = {row: loans for row, loans in self._loans.items() if not loans.collect(running)}
        counts = {row: reading.unread for row, reading in self.readings.items() if row.written}
        room = CHUNK_WHILE_WRITING if counts else CHUNK
        reading_prompts = [row for row in self.readings if not row.written and row not in self._loans]
        for row in sorted(reading_prompts, key=lambda row: self.readings[row].unread):
            if count := min(room, self.readings[row].unread):
                room -= count
                counts[row] = count
        return counts
