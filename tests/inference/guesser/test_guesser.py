from types import SimpleNamespace

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file

from inference.config import DEFAULT_MODEL, SMALL_MODEL
from inference.guesser.candidates import BARRED, COMMON, LONGEST_RUN, SEEN, Candidates
from inference.guesser.guesser import FILE_NAME, SHIPPED, Guesser, Lead, find_guesser
from inference.guesser.network import copying_weights

END = 19
UNTRAINED = Guesser(
    SimpleNamespace(vocabulary=20, width=4, of=lambda tokens: np.ones((len(tokens), 4))), END, None
)
TEXTS = st.lists(st.integers(0, 5), min_size=1, max_size=30)


def guesses(*texts, limit=9):
    chains = UNTRAINED.guess([Lead(text, np.zeros(4, np.float32), limit) for text in texts])
    return [[guess.token for guess in chain] for chain in chains]


@settings(derandomize=True)
@given(TEXTS)
def test_a_level_tells_the_longest_run_that_a_token_has_followed(text):
    candidates = Candidates(np.array([END, 0]), [text, [7]], 20)
    for token, level in zip(candidates.tokens, candidates.levels(text), strict=True):
        runs = [
            run
            for at, one in enumerate(text)
            for run in range(min(at, LONGEST_RUN) + 1)
            if one == token and text[at - run : at] == text[len(text) - run :]
        ]
        assert level == (SEEN + max(runs) if runs else COMMON if token in (END, 0) else BARRED)


def test_with_no_training_the_longest_earlier_run_wins_and_a_new_token_leads_nowhere():
    assert guesses([1, 2, 3, 7, 8, 9, 2, 3, 5, 1, 2, 3], [1, 2, 1, 2, 3], limit=2) == [[7, 8], []]


@settings(derandomize=True)
@given(TEXTS, TEXTS, st.integers(0, 6))
def test_a_rows_guesses_keep_to_its_limit_and_owe_nothing_to_another_row(text, other, limit):
    (alone,) = guesses(text, limit=limit)
    assert len(alone) <= limit
    assert guesses(text, [token + 3 for token in other], limit=limit)[0] == alone


def test_the_shipped_guesser_has_the_networks_shape_and_serves_only_the_default_model(tmp_path):
    shipped = load_file(SHIPPED)
    expected = copying_weights(*shipped["embed"].shape, shipped["common"])
    assert {name: one.shape for name, one in shipped.items()} == {
        name: one.shape for name, one in expected.items()
    }
    assert (find_guesser(DEFAULT_MODEL, tmp_path), find_guesser(SMALL_MODEL, tmp_path)) == (SHIPPED, None)
    (own := tmp_path / FILE_NAME).touch()
    assert find_guesser(DEFAULT_MODEL, tmp_path) == own
