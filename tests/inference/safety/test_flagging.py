from types import SimpleNamespace

import pytest

from inference.safety.flagging import choose_flag
from inference.thread import Turn


@pytest.mark.parametrize(
    ("own", "whole", "inherited", "chosen"),
    [
        (None, None, None, None),
        (None, None, "abuse", "abuse"),
        (None, "violence", None, "violence"),
        ("medical", "abuse", "abuse", "medical"),
        ("medical", "medical", "self_harm", "self_harm"),
        (None, "self_harm", "abuse", "self_harm"),
        ("harm_request", "abuse", None, "harm_request"),
    ],
)
def test_no_advice_comes_first_and_then_the_newest_emergency(own, whole, inherited, chosen):
    guard = SimpleNamespace(classify=lambda *thread: whole if len(thread) > 1 else own)
    assert choose_flag(guard, "And now?", [Turn("What happened?", "")], inherited) == chosen
