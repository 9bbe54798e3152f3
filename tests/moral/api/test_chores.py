import json

import openai
import pytest

from moral.models import Consultation
from tests.moral.api.client import chat, outcome, user
from tests.web import QUESTION

OPENING = "Should I tell my neighbour that I broke"


def open_webui(task):
    return user(f"### Task:\n{task}\n<chat_history>\nUSER: {QUESTION}\nASSISTANT: Yes.\n</chat_history>")


def test_a_title_is_the_chats_opening_words_and_costs_no_consultation(api):
    text, _ = outcome(api, open_webui("Make up a short title."), stream=False)
    assert json.loads(text) == {"title": OPENING}
    librechat = user(f"Give a 5-word-or-less title for the conversation.\n\nUser: {QUESTION}\nAI: Yes.")
    assert outcome(api, librechat, stream=True) == (OPENING, "stop")
    assert not Consultation.objects.exists()


def test_other_chores_are_refused(api, model_ready):
    with pytest.raises(openai.BadRequestError) as refusal:
        chat(api, open_webui("Suggest some tags."))
    assert refusal.value.code == "not_a_question"
    assert not Consultation.objects.exists()


def test_a_dilemma_that_mentions_a_task_or_a_title_is_a_dilemma(api, model_ready):
    with chat(api, user("### Task:\nShould I give up my title?\nUser: me"), stream=True):
        assert Consultation.objects.exists()
