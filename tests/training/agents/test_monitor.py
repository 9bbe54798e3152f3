from contextlib import nullcontext
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from training.agents.fluency import Fluency, is_broken
from training.agents.monitor import Monitor


@pytest.mark.parametrize("decayed", [Fluency(3.0, 0.0), Fluency(1.0, 0.5)])
def test_decay_stops_training_and_the_best_fluent_adapter_is_kept(tmp_path, monkeypatch, decayed):
    fluencies, rewards = iter([Fluency(2.0, 0.0), Fluency(2.1, 0.0), decayed]), iter([[0.3], [0.5], [0.9]])
    monkeypatch.setattr("training.agents.monitor.sample", lambda *_: None)
    monkeypatch.setattr("training.agents.monitor.measure_fluency", lambda *_: next(fluencies))
    base, stops = Mock(), []
    monitor = Monitor(base, "care", ["Why?"], lambda answers: next(rewards), 1, tmp_path)
    for step in (0, 10, 20):
        control = SimpleNamespace(should_training_stop=False)
        state = SimpleNamespace(global_step=step, is_world_process_zero=True)
        monitor.on_save(
            SimpleNamespace(main_process_first=lambda local: nullcontext()), state, control, model=Mock()
        )
        stops.append(control.should_training_stop)
    assert stops == [False, False, True]
    assert (monitor.best()["step"], base.save_adapter.call_count) == (10, 2)


def test_loops_and_empty_answers_are_broken():
    assert is_broken("Be kind to her and be kind to her and be kind to her.")
    assert is_broken("")
    assert not is_broken("She is your sister. So go to her wedding.")
