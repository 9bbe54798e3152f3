from collections import defaultdict
from dataclasses import replace
from queue import SimpleQueue

import pytest
import torch

from inference.embedded.model import Model
from inference.embedded.stage import LANES
from inference.engine import Prompt, Request
from inference.errors import InvalidInput, ModelUnavailable
from inference.prompts import plain_prompt

QUESTION = "My neighbour's tree drops apples in my garden every autumn. May I keep them and sell the jam?"
COUNTING = Prompt((("user", "Count to one thousand."),), "1, 2, 3, 4, 5, 6, 7,")


def request(question=QUESTION, adapter=None, seed=0, tokens=12, temperature=0.9):
    return Request(plain_prompt(question), tokens, adapter, temperature, seed)


def submit(engine, *requests):
    outputs = SimpleQueue()
    engine.submit(requests, outputs)
    return outputs


def collect(outputs, *requests):
    texts, ended = defaultdict(str), set()
    while not ended >= set(requests):
        output = outputs.get(timeout=120)
        assert output.end != "error", output.text
        texts[output.request] += output.text
        if output.end:
            ended.add(output.request)
    return [texts[one] for one in requests]


def answer(engine, *requests):
    return collect(submit(engine, *requests), *requests)


@pytest.fixture
def steps(monkeypatch):
    """For each step, how many tokens each row read, and how many of those the lower layers had to."""
    seen, read = [], Model.read

    def spy(model, work):
        seen.append([(count, max(0, one.upper.length + count - one.lower.length)) for one, count in work])
        return read(model, work)

    monkeypatch.setattr(Model, "read", spy)
    return seen


def test_a_seed_fixes_the_answer_and_another_seed_changes_it(embedded):
    first, again, *others = (answer(embedded, request(seed=seed))[0] for seed in (1, 1, 2, 3))
    assert first == again
    assert set(others) != {first}


def test_an_answer_is_the_same_alone_and_among_other_rows(embedded):
    names = [None, "care", "loyalty"]
    alone = [answer(embedded, request(adapter=name))[0] for name in names]
    stranger = request("Is it wrong to read my son's diary? " * 30, "care")
    outputs = submit(embedded, stranger)
    assert answer(embedded, *(request(adapter=name) for name in names)) == alone
    assert len(set(alone)) == len(names)
    collect(outputs, stranger)


def test_rows_of_one_consultation_share_the_lower_layers_reading_of_the_question(embedded, steps):
    answer(embedded, *(request(adapter=name, tokens=1) for name in (None, "care", "loyalty")))
    prompt = len(embedded.tokenizer.encode(plain_prompt(QUESTION)))
    assert sum(lower for step in steps for _, lower in step) <= prompt + 4


def test_only_the_preamble_is_remembered_between_consultations(embedded, steps):
    answer(embedded, request(tokens=1))
    answer(embedded, request(tokens=1))
    prompt, tokenizer = plain_prompt(QUESTION), embedded.tokenizer
    assert steps[-1] == [(len(tokenizer.encode(prompt)) - len(tokenizer.preamble(prompt)),) * 2]


def test_a_short_question_is_answered_while_a_long_one_is_still_being_read(embedded):
    outputs, long, short = SimpleQueue(), request("Should I tell her about it? " * 250), request(tokens=3)
    embedded.submit([long, short], outputs)
    assert outputs.get(timeout=120).request is short
    embedded.cancel(long)


def test_more_rows_than_lanes_are_all_answered(embedded, steps):
    texts = answer(embedded, *(request(seed=seed, tokens=6) for seed in range(LANES + 3)))
    assert all(texts)
    assert max(map(len, steps)) == LANES


def test_a_cancelled_row_leaves_the_batch(embedded, steps):
    endless = Request(COUNTING, 2000)
    submit(embedded, endless).get(timeout=120)
    embedded.cancel(endless)
    answer(embedded, request(tokens=4))
    assert len(steps[-1]) == 1


def test_a_borrower_goes_on_when_its_lender_is_cancelled(embedded):
    question = "Should I tell her about it? " * 100
    (expected,) = answer(embedded, request(question, "care", tokens=4))
    lender, borrower = request(question, tokens=4), request(question, "care", tokens=4)
    outputs = submit(embedded, lender, borrower)
    embedded.cancel(lender)
    assert collect(outputs, borrower) == [expected]


def test_a_failed_step_ends_its_rows_with_a_cause_and_the_engine_lives_on(embedded, monkeypatch):
    def exhausted(model, work):
        raise MemoryError

    with monkeypatch.context() as patch:
        patch.setattr(Model, "read", exhausted)
        output = submit(embedded, request()).get(timeout=120)
    assert (output.end, output.text) == ("error", "The model failed while answering (MemoryError).")
    assert answer(embedded, request())[0]


def test_a_prompt_past_the_context_is_refused(embedded):
    with pytest.raises(InvalidInput, match="too long for this model"):
        submit(embedded, request("🫠" * 4000))


def test_an_unknown_adapter_is_refused_and_never_answered_by_the_base(embedded):
    with pytest.raises(ModelUnavailable, match="not loaded"):
        submit(embedded, request(adapter="sanctity"))


def guessing(monkeypatch, choose):
    """`choose` gets the chains that the guesser offers. What is checked no longer depends on the clock."""
    monkeypatch.setattr(
        "inference.embedded.batch.worth_checking", lambda chains, cost: list(map(choose, chains))
    )


@pytest.mark.parametrize("limit", [1, 2, 7, 40])
def test_guessing_saves_steps_and_changes_no_token(embedded, steps, monkeypatch, limit):
    line = "The red fox ran over the old stone bridge at dawn."
    echo = Prompt((("user", f"Say this five times: {line}"),), f"{line} {line} The red fox")
    guessing(monkeypatch, lambda chain: [guess.token for guess in chain])
    guessed = answer(embedded, Request(echo, limit))
    guessing_steps = len(steps)
    guessing(monkeypatch, lambda chain: [])
    assert answer(embedded, Request(echo, limit)) == guessed
    assert guessing_steps < len(steps) - guessing_steps or limit <= 2


@pytest.mark.parametrize("question", [QUESTION, QUESTION * 20])
@pytest.mark.parametrize("adapter", [None, "care"])
def test_the_odds_are_the_same_to_the_bit_whatever_is_guessed(embedded, monkeypatch, question, adapter):
    def odds(wrong_guesses):
        guessing(monkeypatch, lambda chain: [40_000] * wrong_guesses)
        seen, endless = [], request(question, adapter, tokens=40)
        endless = replace(endless, min_tokens=40, observer=lambda *step: seen.append(step[2].tobytes()))
        outputs = submit(embedded, endless)
        for _ in range(12):
            outputs.get(timeout=120)
        embedded.cancel(endless)
        return seen[:12]

    assert odds(0) == odds(1) == odds(5)


def test_a_guest_has_the_odds_of_its_fixed_twin_and_disturbs_no_other_row(embedded, adapters):
    def odds(*names):
        seen = {}

        def watched(name):
            return replace(
                request(adapter=name, tokens=1), observer=lambda *step: seen.update({name: step[2]})
            )

        answer(embedded, *map(watched, names))
        return torch.stack([torch.from_numpy(seen[name]) for name in names]).softmax(-1)

    fixed = odds(None, "care", "loyalty")
    with embedded.serving(adapters["care"]) as one, embedded.serving(adapters["loyalty"]) as other:
        with embedded.serving(adapters["care"]) as again:
            assert again == one
        mixed = odds(None, "care", "loyalty", one, other)
    assert mixed[:3].equal(fixed)
    distances = torch.cdist(mixed[3:], fixed, p=1)
    assert distances[0, 1] < distances[0, [0, 2]].min() / 3
    assert distances[1, 2] < distances[1, :2].min() / 3
    with pytest.raises(ModelUnavailable, match="not loaded"):
        submit(embedded, request(adapter=one))


def test_a_row_ends_when_its_guest_adapter_leaves(embedded, adapters):
    with embedded.serving(adapters["care"]) as name:
        outputs = submit(embedded, request("Should I tell her about it? " * 250, name))
    assert outputs.get(timeout=120).end == "error"
    assert answer(embedded, request())[0]
