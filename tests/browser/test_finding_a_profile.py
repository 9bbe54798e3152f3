from playwright.sync_api import expect

from moral.models import QuestionnaireProgress
from moral.questionnaire.items import PAGES
from tests.browser.steps import assert_accessible, follow_link, press
from tests.web import wait_for

LEANING = {"care": 2, "fairness": 3, "loyalty": 5, "authority": 4, "sanctity": 1}


def choose(page, item):
    page.get_by_role("group", name=item.text).get_by_role("radio").nth(LEANING[item.foundation]).check()


def test_the_questionnaire_needs_no_script(page, site, owner, browser):
    with browser.new_context(java_script_enabled=False, storage_state=page.context.storage_state()) as plain:
        page = plain.new_page()
        page.goto(f"{site}/profiles/")
        follow_link(page, "Take the questionnaire")
        for sheet in PAGES:
            for item in sheet.items:
                choose(page, item)
            press(page, "See my result" if sheet is PAGES[-1] else "Next")
        expect(page.get_by_role("heading", level=1)).to_have_text("You put loyalty first")
        press(page, "Save profile")
        page.wait_for_url("**/ask/")
    assert owner.profiles.get().weights == LEANING


def test_each_answer_is_saved_as_it_is_given_or_the_page_says_not(page, site, owner):
    first, second, *_ = PAGES[0].items
    page.goto(f"{site}/profiles/questionnaire/")
    choose(page, first)
    wait_for(lambda: QuestionnaireProgress.answers_of(owner))
    page.goto(f"{site}/profiles/questionnaire/")
    expect(page.get_by_role("radio", checked=True)).to_have_count(1)
    page.context.set_offline(True)
    choose(page, second)
    expect(page.get_by_role("alert")).to_contain_text("could not be saved")
    page.context.set_offline(False)
    press(page, "Next")
    expect(page.get_by_text("Choose the nearest answer.")).to_have_count(3)
    assert len(QuestionnaireProgress.answers_of(owner)) == 2
    assert_accessible(page)


def test_scores_become_a_profile_that_can_be_exported_and_imported(page, site, owner):
    page.goto(f"{site}/profiles/")
    assert_accessible(page)
    follow_link(page, "Enter your scores")
    for key, score in LEANING.items():
        page.get_by_label(key).fill(str(score - 0.25))
    assert_accessible(page)
    press(page, "See my result")
    press(page, "Change my scores")
    expect(page.get_by_label("Loyalty")).to_have_value("4.75")
    press(page, "See my result")
    expect(page.get_by_role("heading", level=1)).to_have_text("You put loyalty first")
    assert_accessible(page)
    press(page, "Save profile")
    page.wait_for_url("**/ask/")
    follow_link(page, "Profiles")
    with page.expect_download() as download:
        follow_link(page, "Export")
    owner.profiles.all().delete()
    follow_link(page, "Import")
    page.get_by_label("JSON file").set_input_files(download.value.path())
    assert_accessible(page)
    press(page, "Import")
    expect(page.get_by_text("Imported 1 profile.")).to_be_visible()
    assert owner.profiles.get().weights == LEANING
    assert_accessible(page)
