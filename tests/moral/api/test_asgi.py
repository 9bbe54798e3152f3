import threading
from contextlib import ExitStack

import openai
import pytest

from moral.models import Consultation
from tests.moral.api.client import chat
from tests.web import configure, wait_for

STREAMS = 60  # More than the loop's shared pool ever has threads.


def test_waiting_clients_hold_no_threads_and_all_are_stopped_when_they_go(api, model_ready):
    configure(open_consultations=STREAMS, questions_per_hour=STREAMS)
    before = threading.active_count()
    with ExitStack() as streams:
        for _ in range(STREAMS):
            streams.enter_context(chat(api, stream=True))
        assert Consultation.objects.open().count() == STREAMS
        assert threading.active_count() - before < STREAMS * 0.6
    wait_for(lambda: not Consultation.objects.open().exists())


def test_the_host_is_still_checked(api):
    with pytest.raises(openai.BadRequestError):
        api.models.list(extra_headers={"Host": "elsewhere.example"})
