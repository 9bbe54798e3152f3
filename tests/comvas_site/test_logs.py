import sys

from comvas_site.logs import PrivateFormatter
from inference.errors import ModelUnavailable
from tests.web import QUESTION


def test_a_logged_fault_keeps_its_types_and_stack_but_not_the_text_it_quotes():
    try:
        try:
            int(QUESTION)
        except ValueError as error:
            raise ModelUnavailable("The engine is down.") from error
    except ModelUnavailable:
        logged = PrivateFormatter().formatException(sys.exc_info())
    assert "marzipan" not in logged
    for part in ("ValueError", "test_logs.py", "The engine is down."):
        assert part in logged
