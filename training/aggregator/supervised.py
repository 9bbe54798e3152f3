"""The aggregator: `comvas train aggregator`.

Targets are sampled from the prompted model with the right verdict imposed, then filtered and corrected.
The adapter learns them by cross-entropy from the plain prompt: question, profile and agents' answers.
"""

import random
from collections import defaultdict

from accelerate import PartialState

from inference.events import AGGREGATE
from inference.profile import Profile
from inference.prompts import aggregator_prompt, heard_foundations
from inference.voices import new_draft
from training.agents.supervised import agent_targets
from training.aggregator.advice import faithfulness, verdict
from training.aggregator.profiles import opposed_profiles
from training.finetune import Target, finetune
from training.generation import open_writer
from training.records import Record
from training.run import Run
from training.sampling import SAMPLING_TEMPERATURE, Sample, write_samples
from training.targets import choose_targets


def train_aggregator(run: Run) -> None:
    with PartialState().main_process_first():
        targets = aggregator_targets(run)
    opposed: defaultdict[str, list[Target]] = defaultdict(list)
    for one in targets:
        prompt = aggregator_prompt(one["question"], Profile(one["profile"]), one["answers"], trained=True)
        opposed[one["question"]].append(Target(prompt, one["text"]))
    folder = run.supervised / AGGREGATE
    finetune(run.base, list(opposed.values()), run.preset.aggregator_tuning, run.seed, folder)


def aggregator_targets(run: Run) -> list[Record]:
    councils: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for target in agent_targets(run):
        councils[target["question"]][target["voice"]] = target["text"]
    samples = [
        _sample(run, question, profile, councils[question], variant)
        for question in run.questions[: run.preset.aggregator_questions]
        if len(councils[question]) > 1
        for profile in opposed_profiles(councils[question], random.Random(f"{run.seed} {question}"))
        for variant in range(run.preset.aggregator_variants)
    ]
    written = write_samples(run.text / "aggregator_samples.jsonl", samples, lambda: open_writer(run.base))
    scored = [
        one | {"score": faithfulness(one["text"], Profile(one["profile"]), one["answers"])} for one in written
    ]
    corrections = run.text / "aggregator_corrections.jsonl"
    return choose_targets(scored, corrections, run.folder / "aggregator_targets.jsonl")


def _sample(run: Run, question: str, profile: Profile, council: dict[str, str], variant: int) -> Sample:
    answers = {key: council[key] for key in heard_foundations(profile)}
    prompt = aggregator_prompt(question, profile, answers, trained=False, verdict=verdict(profile, answers))
    return Sample(
        {"question": question, "profile": dict(profile.weights), "answers": answers, "variant": variant},
        new_draft(AGGREGATE, prompt, f"{run.seed} {variant} {question}", temperature=SAMPLING_TEMPERATURE),
    )
