"""Stage one of the agents: `comvas train agents`.

The prompted model answers each question several times as each agent. The answer with the highest reward
is kept and corrections are applied. One adapter first learns from all the agents' answers, a question's
five side by side: a few hundred examples of one voice are too few to learn that the advice must follow
from the reason. If the run's text has contrasts, it next learns to prefer each sound answer to its faulty
twins. Each agent then goes on from there on its own answers, with no persona in the prompt.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import product

from accelerate import PartialState

from inference.foundations import FOUNDATION_KEYS
from inference.prompts import agent_prompt, plain_prompt
from inference.sentences import split_sentences
from inference.voices import AGENT_SENTENCES, new_draft
from training.finetune import Target, finetune
from training.generation import open_writer
from training.readers.contrasts import read_contrasts
from training.records import Record, append_records, read_records
from training.run import Run
from training.sampling import SAMPLING_TEMPERATURE, Sample, write_samples
from training.targets import choose_targets


def train_supervised_agents(run: Run, voices: Sequence[str]) -> None:
    with PartialState().main_process_first():
        targets = agent_targets(run, voices)
    preset, start = run.preset, run.common
    finetune(run.base, _lessons(targets), preset.common_tuning, run.seed, start)
    contrasts = [one for one in _contrasts(run) if one["voice"] in voices]
    if {one["voice"] for one in contrasts} == set(voices):
        targets, start = contrasts, run.contrasted
        finetune(run.base, _lessons(targets), preset.contrast_tuning, run.seed, start, run.common)
    for voice in voices:
        own = _lessons([one for one in targets if one["voice"] == voice])
        finetune(run.base, own, preset.agent_tuning, run.seed, run.supervised / voice, start)


def agent_targets(run: Run, voices: Sequence[str] = FOUNDATION_KEYS) -> list[Record]:
    samples = [
        Sample(
            {"voice": voice, "question": question, "variant": variant},
            new_draft(
                voice,
                agent_prompt(voice, question, variant),
                f"{run.seed} {variant} {question}",
                temperature=SAMPLING_TEMPERATURE,
            ),
        )
        for question, voice, variant in product(run.questions, voices, range(run.preset.agent_variants))
    ]
    written = write_samples(run.text / "agent_samples.jsonl", samples, lambda: open_writer(run.base))
    rewards = _rewards(run, written, voices)
    scored = [one | {"score": rewards[one["voice"], one["text"]] * _is_whole(one["text"])} for one in written]
    return choose_targets(scored, run.text / "agent_corrections.jsonl", run.folder / "agent_targets.jsonl")


def _lessons(targets: Sequence[Record]) -> list[list[Target]]:
    councils: defaultdict[str, list[Target]] = defaultdict(list)
    for one in targets:
        question = one["question"]
        councils[question].append(Target(plain_prompt(question), one["text"], one.get("worse", ())))
    return list(councils.values())


def _contrasts(run: Run) -> list[Record]:
    contrasts = read_contrasts(run.text / "agent_contrasts.jsonl")
    return [one for one in contrasts if not run.is_frozen(one["question"])]


def _is_whole(answer: str) -> bool:
    return len(split_sentences(answer)) == AGENT_SENTENCES


def _rewards(run: Run, samples: Sequence[Record], voices: Sequence[str]) -> dict[tuple[str, str], float]:
    """Kept with the samples, so that a resumed run ranks them as before."""
    path = run.text / "agent_rewards.jsonl"
    rewards = {(one["voice"], one["text"]): one["reward"] for one in read_records(path)}
    for voice in voices:
        texts = [one["text"] for one in samples if one["voice"] == voice]
        if new := [text for text in dict.fromkeys(texts) if (voice, text) not in rewards]:
            scores = run.reward_model.reward(new, {voice: 1}).round(4).tolist()
            pairs = list(zip(new, scores, strict=True))
            append_records(path, [{"voice": voice, "text": text, "reward": score} for text, score in pairs])
            rewards |= {(voice, text): score for text, score in pairs}
    return rewards
