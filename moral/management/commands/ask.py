import json
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console

from inference.council import Council
from inference.errors import ComvasError, InvalidInput
from inference.events import AGGREGATE, Event
from inference.loading import load_council
from inference.profile import Profile
from inference.question import clean_question
from inference.textfile import read_lines
from inference.transcript import Transcript
from moral import terminal
from moral.models.consultation import new_seed
from moral.voices import NOTICE


class Command(BaseCommand):
    help = "Ask in the terminal. Needs no account, and saves nothing."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        source = parser.add_mutually_exclusive_group(required=True)
        source.add_argument("question", nargs="?")
        source.add_argument("--file", type=Path, help="a UTF-8 text file with one question a line")
        parser.add_argument(
            "--profile",
            help="weights from 0 to 5, as in care=5,fairness=3; an unnamed one is 0 (default: all equal)",
        )
        parser.add_argument("--seed", type=int, help="repeats an earlier sampling (default: random)")
        parser.add_argument("--json", action="store_true", help="print one JSON object a question")

    def handle(self, *args: Any, **options: Any) -> None:
        self.console = Console(file=self.stdout._out, highlight=False)
        self.as_json = options["json"]
        self.leaving = threading.Event()
        self.seed = new_seed() if options["seed"] is None else options["seed"]
        try:
            if self.seed < 0:
                raise InvalidInput("The seed must be 0 or more.")
            self.profile = (
                Profile.equal() if options["profile"] is None else Profile.parse(options["profile"])
            )
            lines = read_lines(options["file"]) if options["file"] else {}
            question = "" if lines else clean_question(options["question"])
            with closing(load_council()) as council:
                if lines and self.as_json:
                    self._answer_several_at_once(council, lines)
                elif lines:
                    self._answer_lines(lines, (self._consult(council, line) for line in lines.values()))
                else:
                    self._answer(question, self._consult(council, question))
        except ComvasError as error:
            raise CommandError(terminal.printable(str(error)).plain) from None
        if not self.as_json:
            self.console.print(NOTICE, style="dim", soft_wrap=True)

    def _consult(self, council: Council, question: str) -> Iterator[Event]:
        return council.consult(question, self.profile, seed=self.seed, cancel=self.leaving)

    def _answer_several_at_once(self, council: Council, lines: dict[int, str]) -> None:
        """They are still printed in order."""
        pool = ThreadPoolExecutor(settings.CONCURRENCY)

        def replay(events: Future[list[Event]]) -> Iterator[Event]:
            yield from events.result()

        try:
            begun = deque(pool.submit(list, self._consult(council, line)) for line in lines.values())
            self._answer_lines(lines, (replay(begun.popleft()) for _ in lines))
        finally:
            self.leaving.set()
            pool.shutdown(cancel_futures=True)

    def _answer_lines(self, lines: dict[int, str], consultations: Iterable[Iterator[Event]]) -> None:
        """A bad line is reported in its place, and the rest are still answered."""
        failures = 0
        for (number, line), events in zip(lines.items(), consultations, strict=True):
            try:
                question = clean_question(line)
                if not self.as_json:
                    self.console.print(terminal.printable(f"> {question}\n", "italic"), soft_wrap=True)
                self._answer(question, events)
            except ComvasError as error:
                failures += 1
                self.stderr.write(f"Line {number}: {error}")
                if self.as_json and not isinstance(error, NoPrimaryAnswer):
                    self._print_json({"question": line, "error": str(error)})
        if failures:
            raise CommandError(f"{failures} of {len(lines)} questions were not answered.")

    def _answer(self, question: str, events: Iterator[Event]) -> None:
        transcript = Transcript(question, self.profile)
        if self.as_json:
            for event in events:
                transcript.apply(event)
            self._print_json({**transcript.as_json(), "seed": self.seed})
        else:
            terminal.show(self.console, transcript, events)
        if (primary := transcript.answers[AGGREGATE]).status == "failed":
            raise NoPrimaryAnswer(f"The primary answer failed. {primary.note}")

    def _print_json(self, record: dict[str, Any]) -> None:
        self.stdout.write(json.dumps(record))
        self.stdout.flush()


class NoPrimaryAnswer(ComvasError):
    """Raised after the other answers have been printed."""
