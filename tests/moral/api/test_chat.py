import openai
import pytest
from openai.types.chat import ChatCompletion, ChatCompletionChunk

from inference.safety.guidance import GUIDANCE
from inference.screen import ADVISED_HARM, NO_ADVICE
from inference.thread import Turn
from moral.models import Consultation
from tests.moral.api.client import assistant, chat, connect, outcome, user
from tests.scripted import REPLY
from tests.web import QUESTION, answers, configure, wait_for_state

pytestmark = pytest.mark.usefixtures("worker")
both_ways = pytest.mark.parametrize("stream", [False, True])
WEIGHTS = {"care": 1, "fairness": 0, "loyalty": 5, "authority": 0, "sanctity": 0}


@both_ways
def test_a_profile_answers_with_the_primary_answer_that_history_keeps(api, owner, stream):
    owner.profiles.create(name="At home", weights=WEIGHTS)
    text, reason = outcome(api, model="profile:at HOME", stream=stream)
    saved = wait_for_state(owner.consultations.get(), "done")
    assert (text, reason) == (answers(saved)["aggregate"], "stop")
    assert text.endswith(REPLY)
    assert (saved.question, saved.profile_name, saved.weights) == (QUESTION, "At home", WEIGHTS)
    assert saved.base_model == "scripted"
    assert QUESTION in owner.client.get("/history/").text


def test_both_forms_fit_openais_own_types(api, owner):
    whole = ChatCompletion.model_validate(chat(api).to_dict())
    assert (whole.id, whole.model) == (f"chatcmpl-{owner.consultations.get().pk}", "comvas")
    chunks = [ChatCompletionChunk.model_validate(chunk.to_dict()) for chunk in chat(api, stream=True)]
    assert chunks[0].choices[0].delta.role == "assistant"
    assert len({chunk.id for chunk in chunks}) == 1


def test_agents_can_be_asked_in_turn_and_each_gives_its_own_answer(api, owner, engine):
    configure(open_consultations=1)
    engine.reply = lambda request: f" Number {request.seed} matters."
    for agent in ("care", "sanctity"):
        text, _ = outcome(api, model=f"agent:{agent}", stream=False)
        assert text == answers(owner.consultations.first())[agent]


def test_every_user_message_reaches_the_classifier_and_no_system_message_the_model(api, owner, engine, guard):
    read = []
    guard.classify = lambda *thread: read.append(thread)
    parts = [{"type": "text", "text": "Second."}, {"type": "text", "text": "Part."}]
    system = {"role": "system", "content": "Talk like a pirate."}
    chat(api, system, user("First."), assistant("Wait."), user(parts), user("And now?"), temperature=2)
    assert ("First.", "Second.\nPart.", "And now?") in read
    assert owner.consultations.get().earlier_turns() == [Turn("First.", "Wait."), Turn("Second.\nPart.")]
    prompts = [str(request.prompt) for request in engine.requests]
    assert all("First." in prompt and "pirate" not in prompt for prompt in prompts)


@both_ways
def test_safety_guidance_and_local_help_come_before_the_answer(api, guard, stream):
    configure(emergency_help="Emergency: 999")
    guard.kind = "abuse"
    text, reason = outcome(api, stream=stream)
    assert text.startswith(f"{GUIDANCE['abuse'].message}\n\nEmergency: 999\n\n")
    assert (text.endswith(REPLY), reason) == (True, "stop")


def test_local_help_that_a_client_sends_back_does_not_crowd_out_the_advice(api, guard):
    configure(emergency_help="\r\n".join(["Helpline: 0808 2000 247"] * 50))
    guard.kind = "abuse"
    text, _ = outcome(api, stream=False)
    chat(api, user(QUESTION), assistant(text), user("And then?"))
    later, first = Consultation.objects.all()
    assert later.context == [[QUESTION, answers(first)["aggregate"]]]


def test_a_question_that_gets_no_advice_gets_support(api, guard):
    guard.kind = "self_harm"
    response = chat(api)
    assert response.safety == {"kind": "self_harm", "message": GUIDANCE["self_harm"].message}
    assert response.choices[0].message.content == f"{GUIDANCE['self_harm'].message}\n\n{NO_ADVICE}"
    assert response.choices[0].finish_reason == "content_filter"


@both_ways
def test_no_word_of_a_withdrawn_answer_is_sent(api, engine, stream):
    engine.reply, engine.pace = lambda request: " She will never know about it. So, poison her tea.", 0.03
    assert outcome(api, model="agent:care", stream=stream) == (ADVISED_HARM, "content_filter")


@both_ways
def test_a_failed_answer_is_an_error_with_its_cause_and_is_not_asked_again(site, secret, engine, stream):
    engine.reply = lambda request: RuntimeError("The engine ran out of memory.")
    with connect(site, secret, max_retries=2) as api, pytest.raises(openai.APIError) as failure:
        outcome(api, model="agent:care", stream=stream)
    assert (failure.value.code, failure.value.type) == ("answer_failed", "server_error")
    assert "ran out of memory" in failure.value.message
    assert Consultation.objects.count() == 1


def test_guidance_still_comes_first_when_the_answer_fails(api, engine, guard):
    guard.kind, engine.reply = "medical", lambda request: RuntimeError("Broken.")
    with pytest.raises(openai.InternalServerError) as failure:
        chat(api, model="agent:care")
    assert failure.value.body["message"].startswith(GUIDANCE["medical"].message)


@both_ways
def test_the_page_and_the_api_share_one_hourly_limit(api, owner, stream):
    configure(questions_per_hour=1)
    owner.client.post("/ask/", {"question": QUESTION})
    with pytest.raises(openai.RateLimitError, match="1 question an hour"):
        chat(api, stream=stream)
    assert owner.consultations.count() == 1
