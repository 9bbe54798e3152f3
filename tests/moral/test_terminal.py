from io import StringIO

from rich.console import Console

from inference.events import Finished, Source, Started
from inference.profile import Profile
from inference.transcript import Transcript
from moral import terminal


def test_a_finished_primary_answer_stays_on_the_screen_while_others_write():
    screen = StringIO()

    def events():
        yield Started("base", Source("model"))
        yield Finished("aggregate", "done", "Tell her.")
        assert "Your answer: Tell her." in screen.getvalue()

    console = Console(file=screen, force_terminal=True, _environ={"TERM": "xterm"})
    terminal.show(console, Transcript("Should I?", Profile.equal()), events())
