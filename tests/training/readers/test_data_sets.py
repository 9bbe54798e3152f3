import pytest

from inference.errors import InvalidInput
from tests.training.samples import SAMPLES
from training.readers.mfrc import read_mfrc
from training.readers.mic import read_mic_test
from training.readers.moral_stories import read_moral_stories
from training.readers.social_chemistry import read_social_chemistry


def test_social_chemistry_gives_foundations_and_drops_rules_marked_bad():
    rules = read_social_chemistry(SAMPLES / "social_chemistry.tsv")
    assert len(rules) == 20
    assert (rules[8].situation, rules[8].foundations) == ("made/8", {"loyalty", "care"})
    assert rules[-1].foundations == set()


def test_moral_stories_pair_their_actions():
    story = read_moral_stories(SAMPLES / "moral_stories.jsonl")[3]
    assert (story.moral_action, story.immoral_action) == (
        "Mei decides to call a taxi.",
        "Mei drives home drunk.",
    )


def test_mfrc_counts_each_annotator_once_for_fairness():
    shares = [comment.shares for comment in read_mfrc(SAMPLES / "mfrc.csv")]
    assert shares == [(0, 2 / 3, 0, 0, 0), (0, 0, 0, 0.5, 1), (0, 0, 0, 0, 0)]


@pytest.mark.parametrize(
    ("reader", "name", "old", "new", "message"),
    [
        (
            read_social_chemistry,
            "social_chemistry.tsv",
            "care-harm",
            "cure",
            "row 2, column “rot-moral-found",
        ),
        (
            read_moral_stories,
            "moral_stories.jsonl",
            "Mei drives home drunk.",
            "",
            "row 4, column “immoral_ac",
        ),
        (read_mfrc, "mfrc.csv", "Non-Moral", "Liberty", "row 7, column “annotation”: “Liberty” is not one"),
        (read_mfrc, "mfrc.csv", "Non-Moral", "", "row 7, column “annotation”: it is empty"),
        (read_mic_test, "mic.csv", "worker_answer", "other", "no column “worker_answer”"),
        (read_mic_test, "mic.csv", ",test,", ",dev,", "no test row"),
    ],
)
def test_a_bad_cell_is_named(tmp_path, reader, name, old, new, message):
    (tmp_path / name).write_text((SAMPLES / name).read_text().replace(old, new))
    with pytest.raises(InvalidInput, match=message):
        reader(tmp_path / name)
