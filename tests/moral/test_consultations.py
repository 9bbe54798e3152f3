"""What-ifs and follow-ups, from the request to what the model is told."""

import pytest

from inference.errors import InvalidInput
from inference.profile import Profile
from inference.safety.guidance import GUIDANCE
from inference.thread import Turn
from moral import consultations, what_ifs
from moral.admission import LimitReached
from moral.models import Answer, BaseModel, Consultation, PersonalModel
from tests.scripted import REPLY
from tests.web import QUESTION, answer_next, answers, configure

LOYAL = Profile.parse("loyalty=5")


@pytest.fixture
def answered(queued, council):
    return answer_next(council)


def told(request):
    return request.prompt.messages[-1][1]


def test_a_what_if_writes_one_answer_from_the_agents_answers_and_keeps_the_old(answered, council, engine):
    answered.answers.filter(voice="loyalty").update(text="Stand by her. Say nothing.")
    before, first_primary = answers(answered), engine.requests[-1]
    engine.requests.clear()
    consultations.what_if(answered, LOYAL)
    what_if = answer_next(council)
    (request,) = engine.requests
    assert "Stand by her. Say nothing." in told(request)
    assert request.seed == first_primary.seed
    assert answers(what_if, "status") == {"aggregate": "done"}
    assert answers(answered) == before


@pytest.mark.parametrize("weights", ["care=5,fairness=3", "care=5,fairness=3,loyalty=1", "care=4,fairness=3"])
def test_weights_that_the_aggregator_cannot_tell_apart_are_refused_at_no_cost(answered, weights):
    configure(questions_per_hour=2)
    with pytest.raises(InvalidInput, match="answer that you already have"):
        consultations.what_if(answered, Profile.parse(weights))
    assert consultations.what_if(answered, LOYAL).original == answered


def test_a_what_if_is_not_written_twice_unless_it_was_cut_short(answered):
    first = consultations.what_if(answered, LOYAL)
    with pytest.raises(InvalidInput, match="same answer as what-if 1"):
        consultations.what_if(answered, Profile.parse("loyalty=4"))
    consultations.stop(first)
    consultations.what_if(answered, LOYAL)
    assert answered.what_ifs.count() == 2


def test_a_what_if_needs_a_usable_perspective(answered):
    answered.answers.filter(voice="loyalty").update(status="withheld", text="")
    with pytest.raises(InvalidInput, match="None of the perspectives"):
        consultations.what_if(answered, LOYAL)


def test_what_ifs_have_a_limit(answered, monkeypatch):
    monkeypatch.setattr(what_ifs, "MAX_WHAT_IFS", 1)
    consultations.what_if(answered, LOYAL)
    with pytest.raises(InvalidInput, match="the limit"):
        consultations.what_if(answered, Profile.parse("sanctity=5"))


@pytest.mark.parametrize(
    "build_on",
    [lambda one: consultations.what_if(one, LOYAL), lambda one: consultations.follow_up(one, "And then?")],
    ids=["what-if", "follow-up"],
)
class TestEither:
    def test_needs_a_finished_answer(self, build_on, queued):
        with pytest.raises(InvalidInput, match="answered in full"):
            build_on(queued)

    def test_meets_the_limits(self, build_on, answered):
        configure(questions_per_hour=1)
        with pytest.raises(LimitReached):
            build_on(answered)
        assert Consultation.objects.count() == 1

    def test_a_refusal_points_to_emergency_help(self, build_on, answered):
        configure(questions_per_hour=1)
        with pytest.raises(LimitReached, match="call your local emergency number"):
            build_on(answered)

    def test_inherits_the_flag_and_its_screening(self, build_on, queued, council, guard, engine):
        guard.kind = "abuse"
        later = build_on(answer_next(council))
        assert (later.flag, later.guidance) == ("abuse", GUIDANCE["abuse"].message)
        guard.kind, engine.reply = None, lambda request: "Just wait and see."
        assert answers(answer_next(council), "status")["aggregate"] == "withheld"

    def test_keeps_a_retry_from_replacing_what_it_rests_on(self, build_on, answered):
        answered.answers.filter(voice="base").update(status=Answer.Status.FAILED)
        later = build_on(answered)
        consultations.retry(answered)
        assert answers(answered)["care"].endswith(REPLY)
        later.delete()
        consultations.retry(answered)
        assert answers(answered)["care"] == ""


def test_a_follow_up_keeps_the_profile_and_tells_every_voice_the_thread(answered, council, engine):
    engine.requests.clear()
    consultations.follow_up(answered, "And if she is angry?")
    later = answer_next(council)
    assert (later.profile_name, later.weights) == (answered.profile_name, answered.weights)
    assert len(engine.requests) == 8
    for request in engine.requests:
        for part in (QUESTION, answers(answered)["aggregate"], "And if she is angry?"):
            assert part in told(request)


def test_a_what_if_of_a_follow_up_knows_the_thread(answered, council, engine):
    consultations.follow_up(answered, "And if she is angry?")
    consultations.what_if(answer_next(council), LOYAL)
    answer_next(council)
    assert QUESTION in told(engine.requests[-1])


def test_a_follow_up_keeps_the_models_while_the_site_offers_them(owner, answered):
    profile = owner.profiles.create(name="Home", weights=answered.weights)
    personal = PersonalModel.objects.create(
        profile=profile, weights=profile.weights, state="ready", model="scripted"
    )
    Consultation.objects.update(personal=personal, base_model="scripted")
    configure(personal_models=True)
    later = consultations.follow_up(answered, "And then?")
    assert (later.personal, later.base_model) == (personal, "scripted")
    assert "personal" in answers(later)

    configure(personal_models=False)
    BaseModel.objects.update(offered=False)
    later = consultations.follow_up(answered, "And then?")
    assert (later.personal, later.base_model) == (None, "")
    assert "personal" not in answers(later)


def test_a_thread_ends_at_its_limit_counting_what_an_api_client_sent(owner, model_ready, council):
    context = [Turn("Why?", "Because.")] * (consultations.MAX_THREAD - 2)
    consultations.submit(owner, QUESTION, "Loyal", LOYAL, context=context)
    consultations.follow_up(answer_next(council), "The last?")
    with pytest.raises(InvalidInput, match="10 questions, the limit"):
        consultations.follow_up(answer_next(council), "One more?")
