import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from inference.events import VOICES
from inference.profile import Profile
from inference.thread import Turn
from moral import consultations
from moral.markdown import plain
from moral.models import Answer, PersonalModel, QuestionnaireProgress, Rating
from tests.web import QUESTION, answer_next

MARKUP = "# Big <img src=x> [link](http://example.org)\n\n1. `code` **bold**\n---"
PIECES = [*"\\`*_[]()<>&~|$#@!:-+=.\n\r\t a1", "    ", "```", "&amp;", "<b>", "http://a.org", "www.a.org"]
reader = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@pytest.fixture
def conversation(owner, model_ready, council):
    """Three questions. The second has a rated what-if, and a personal answer with an estimate."""
    consultations.submit(owner, QUESTION, MARKUP[:20], Profile.equal(), context=[Turn("Hello?", "Welcome.")])
    consultations.follow_up(answer_next(council), MARKUP)
    middle = answer_next(council)
    what_if = consultations.what_if(middle, Profile.parse("loyalty=5"))
    answer_next(council)
    consultations.follow_up(middle, "And last?")
    answer_next(council)
    Rating.objects.create(answer=what_if.answers.get(), value_fit=4)
    estimate = dict.fromkeys(middle.weights, 0.5)
    Answer.objects.create(
        consultation=middle,
        voice="personal",
        status="done",
        model="scripted",
        bundle="own",
        estimate=estimate,
    )
    for answer in Answer.objects.all():
        answer.text = f"{MARKUP} Answer {answer.pk}."
        answer.save()
    return middle


def test_json_holds_every_answer_with_the_thread_what_ifs_and_ratings(owner, conversation):
    response = owner.client.get(f"{conversation.get_absolute_url()}json/")
    record = response.json()
    assert response["Content-Disposition"].startswith("attachment")
    assert tuple(record["answers"]) == (*VOICES, "personal")
    assert record["answers"]["personal"]["estimate"]["care"] == 0.5
    assert record["answers"]["aggregate"]["rating"] is None
    (first,), (last,), (what_if,) = record["thread"], record["follow_ups"], record["what_ifs"]
    assert (first["question"], last["question"]) == (QUESTION, "And last?")
    assert first["context"] == [{"question": "Hello?", "answer": "Welcome."}]
    assert (record["follows"], last["follows"]) == (first["id"], record["id"])
    assert what_if["profile"]["loyalty"] == what_if["answers"]["aggregate"]["rating"]["value_fit"] + 1 == 5


def test_markdown_holds_every_answer_with_its_source_and_keeps_markup_as_text(owner, conversation):
    text = owner.client.get(f"{conversation.get_absolute_url()}markdown/").text
    assert all(f"Answer {answer.pk}." in text for answer in Answer.objects.all())
    assert text.count("- Source: ") == Answer.objects.count() == 26
    for part in ("Hello?", "Trained · scripted · own", "value fit 4", "Care 2.5", "### What-if 1: Care 0"):
        assert part in text
    page = reader.render(text)
    assert page.count("<h1>") == 1
    assert not any(tag in page for tag in ("<img", "<a ", "<ol", "<code", "<strong", "<hr"))


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_any_text_is_read_back_from_markdown_as_it_was_written(text):
    tokens = reader.parse(plain(text))
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    parts = [part for token in tokens for part in token.children or []]
    assert {part.type for part in parts} <= {"text", "hardbreak"}
    assert " ".join(part.content for part in parts).split() == text.split()


def test_the_account_download_has_ratings_progress_keys_and_personal_models(owner, conversation):
    QuestionnaireProgress.objects.create(user=owner, answers={"first": 3})
    owner.api_keys.create(name="Laptop", prefix="cv-abc", digest="d" * 64)
    profile = owner.profiles.create(name="Home", weights=conversation.weights)
    PersonalModel.objects.create(profile=profile, model="scripted")
    response = owner.client.get("/account/download/")
    data = response.json()
    assert data["questionnaire"]["answers"] == {"first": 3}
    assert [key["name"] for key in data["api_keys"]] == ["Laptop"]
    assert "d" * 64 not in response.text
    assert [(one["profile_name"], one["model"]) for one in data["personal_models"]] == [("Home", "scripted")]
    _, middle, _ = data["consultations"]
    assert middle["what_ifs"][0]["answers"]["aggregate"]["rating"]["value_fit"] == 4
