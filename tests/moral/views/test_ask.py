import pytest

from inference.profile import Profile
from inference.question import MAX_QUESTION_CHARS
from moral.models import BaseModel, Consultation
from moral.worker import tasks
from moral.worker.housekeeping import report
from tests.web import QUESTION, configure


def post(user, question=QUESTION, **fields):
    return user.client.post("/ask/", {"question": question, **fields})


def test_the_page_guides_a_newcomer_and_says_who_can_read(owner, model_ready):
    page = owner.client.get("/ask/").text
    for words in ("Create your profile", "admins can read it", "4,000", "aid to reflection", "in English"):
        assert words in page


def test_a_consultation_keeps_its_own_copy_of_the_default_profile(owner, model_ready):
    owner.profiles.create(name="Other", weights=Profile.equal().weights)
    default = owner.profiles.create(name="Loyal", weights=Profile.parse("loyalty=5").weights, is_default=True)
    response = post(owner)
    default.delete()
    consultation = Consultation.objects.get()
    assert response.url == consultation.get_absolute_url()
    assert (consultation.profile_name, consultation.weights["loyalty"]) == ("Loyal", 5)
    assert consultation.base_model == "scripted"


@pytest.mark.parametrize("question", ["", " \r\n ", "\u200b", "\0"])
def test_an_empty_question_is_refused(owner, model_ready, question):
    assert "Write a question first." in post(owner, question).text
    assert not Consultation.objects.exists()


def test_an_over_long_question_is_refused_and_kept(owner, model_ready):
    question = "x" * (MAX_QUESTION_CHARS + 1)
    page = post(owner, question).text
    assert "The question has 4,001 characters, and the limit is 4,000." in page
    assert question in page


def test_a_line_break_counts_as_one_character_though_browsers_send_two(owner, model_ready):
    post(owner, "x\r\n" * (MAX_QUESTION_CHARS // 2 - 1) + "x?")
    assert len(Consultation.objects.get().question) == MAX_QUESTION_CHARS


def test_a_missing_model_is_explained_and_the_question_kept(owner):
    report("broken", [], "The model is not available. No such folder.")
    response = post(owner)
    assert response.status_code == 503
    assert response.text.count("No such folder.") == 1
    assert QUESTION in response.text
    assert not Consultation.objects.exists()


def test_another_users_profile_cannot_be_chosen(owner, outsider, model_ready):
    theirs = outsider.profiles.create(name="Theirs", weights=Profile.equal().weights)
    assert "That profile no longer exists" in post(owner, profile=theirs.pk).text
    assert not Consultation.objects.exists()


def test_only_offered_models_that_an_engine_runs_can_be_chosen(owner):
    report("worker", ["first", "second", "hidden"], "")
    BaseModel.objects.filter(name="hidden").update(offered=False)
    BaseModel.objects.create(name="absent")
    for model in BaseModel.objects.all():
        post(owner, base_model=model.pk)
    assert {one.base_model for one in Consultation.objects.all()} == {"first", "second"}


def test_open_consultations_are_limited_for_each_user(owner, outsider, queued):
    configure(open_consultations=1)
    refused = post(owner, "A second question?")
    assert refused.status_code == 429
    assert "1 question in progress" in refused.text
    assert "A second question?" in refused.text
    assert post(outsider).status_code == 302


def test_deleting_does_not_dodge_the_hourly_limit(owner, queued):
    configure(questions_per_hour=1)
    queued.delete()
    assert "limit of 1 question an hour. Try again in 60 minutes." in post(owner).text


def test_a_question_is_accepted_while_the_broker_is_down(transactional_db, owner, model_ready, monkeypatch):
    def refuse():
        raise ConnectionError

    monkeypatch.setattr(tasks.consult_next, "delay", refuse)
    assert post(owner).status_code == 302
    assert Consultation.objects.get().state == "queued"


def test_ask_again_starts_from_the_earlier_question(owner, queued):
    assert f"{QUESTION}</textarea>" in owner.client.get(f"{queued.get_absolute_url()}again/").text
