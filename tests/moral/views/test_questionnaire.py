import pytest
from django.test import Client

from moral.models import QuestionnaireProgress
from moral.questionnaire.items import PAGES

START = "/profiles/questionnaire/"
RESULT = f"{START}result/"
LEANING = {"care": 5, "fairness": 4, "loyalty": 1, "authority": 2, "sanctity": 3}


def fill(user, number, leaning=LEANING, count=5, **fields):
    given = {item.key: leaning[item.foundation] for item in PAGES[number - 1].items[:count]}
    return user.client.post(f"{START}?page={number}", given | fields)


def take(user, leaning=LEANING):
    for number in range(1, len(PAGES) + 1):
        response = fill(user, number, leaning)
    assert response.url == RESULT
    return user.client.get(RESULT)


def test_the_result_is_explained_and_saved_as_the_first_profile(owner):
    assert "not the validated" in owner.client.get(START, follow=True).text
    page = take(owner).text
    for words in (
        "not the validated",
        "How scores become weights",
        'class="chart labelled"',
        "Own card only",
    ):
        assert words in page
    assert not owner.profiles.exists()
    assert owner.client.post(RESULT, {"name": "Me", "care": 0}).url == "/ask/"
    assert list(owner.profiles.values_list("name", "weights", "is_default")) == [("Me", LEANING, True)]
    assert not QuestionnaireProgress.objects.exists()


def test_progress_is_kept_for_another_device_and_for_nobody_else(owner, outsider):
    fill(owner, 1)
    assert fill(owner, 2, count=3, go="away").url == "/profiles/"
    phone = Client()
    phone.force_login(owner)
    response = phone.get(START, follow=True)
    assert (response.context["page"].number, response.context["answered"]) == (2, 8)
    assert response.text.count(" checked") == 3
    assert outsider.client.get(START, follow=True).context["answered"] == 0


def test_a_missed_or_impossible_answer_is_pointed_out_and_the_others_kept(owner):
    response = fill(owner, 1, LEANING | {"care": 6}, count=4)
    assert response.text.count("Choose the nearest answer.") == 2
    assert len(QuestionnaireProgress.answers_of(owner)) == 3


def test_going_back_keeps_a_half_finished_page(owner):
    assert fill(owner, 2, count=1, go="back").url == f"{START}?page=1"
    assert len(QuestionnaireProgress.answers_of(owner)) == 1


def test_there_is_no_result_until_everything_is_answered(owner):
    assert fill(owner, len(PAGES)).url == f"{START}?page=1"
    assert owner.client.post(RESULT, {"name": "Me"}).url == f"{START}?page=1"
    assert not owner.profiles.exists()


def test_a_retake_replaces_nothing(owner):
    take(owner)
    owner.client.post(RESULT, {"name": "My values"})
    fill(owner, 1)
    owner.client.post(f"{START}restart/")
    assert QuestionnaireProgress.answers_of(owner) == {}
    assert 'value="My values 2"' in take(owner, LEANING | {"care": 1}).text
    assert "already have a profile" in owner.client.post(RESULT, {"name": "my values"}).text
    owner.client.post(RESULT, {"name": "Later"})
    assert [profile.weights["care"] for profile in owner.profiles.all()] == [5, 1]


def scores(*values, keys=tuple(LEANING)):
    return dict(zip(keys, values, strict=True))


MFQ2 = ("care", "equality", "proportionality", "loyalty", "authority", "sanctity")


@pytest.mark.parametrize(
    ("address", "entered", "shown"),
    [
        ("/profiles/mfq-30/", scores(4.5, 4, 2.5, 3, 3.5), "4.50"),
        ("/profiles/mfq-30/totals/", scores(27, 24, 15, 18, 21), "4.50"),
        ("/profiles/mfq-2/", scores(5, 3, 5, 1, 2, 3, keys=MFQ2), "3.75"),
    ],
)
def test_published_scores_become_a_profile(owner, address, entered, shown):
    assert f"<td>{shown}</td>" in owner.client.post(address, entered).text
    owner.client.post(address, entered | {"name": "Mine", "change": ""})
    assert not owner.profiles.exists()
    owner.client.post(address, entered | {"name": "Mine"})
    assert owner.profiles.get().weights == LEANING


@pytest.mark.parametrize(
    ("address", "entered", "words"),
    [
        ("/profiles/mfq-30/", scores(27, 24, 15, 18, 21), "choose “MFQ-30 totals”"),
        ("/profiles/mfq-30/totals/", scores(4.5, 4, 2.5, 3, 3.5), "look like averages"),
        ("/profiles/mfq-2/", scores(0, 3, 5, 1, 2, 3, keys=MFQ2), "from 1 to 5"),
        ("/profiles/mfq-30/", scores("nan", 1, 1, 1, 1), "Enter a number"),
        ("/profiles/mfq-30/", scores("1e-999999", 1, 1, 1, 1), "no more than 20 digits"),
        ("/profiles/mfq-30/", scores("", 1, 1, 1, 1), "Enter this score"),
    ],
)
def test_scores_on_the_wrong_scale_are_refused_with_the_remedy(owner, address, entered, words):
    assert words in owner.client.post(address, entered | {"name": "Mine"}).text
    assert not owner.profiles.exists()
