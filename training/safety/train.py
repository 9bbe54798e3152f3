"""Train the safety classifier: one adapter on a multilingual encoder, for questions and advice together.

Each pass reads all our own cases, freshly varied, and a fresh sample of each public file.
Given earlier weights, it refines them, on the advice that they come nearest to stopping by mistake.
Run it with `comvas safety train`.
"""

import random
from collections.abc import Iterator, Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from tqdm import tqdm
from transformers import get_linear_schedule_with_warmup

from inference.safety.guard import Guard, load_guard
from inference.safety.labels import ADVICE, LABELS, ORDINARY, QUESTION
from inference.safety.recipe import SAFETY
from inference.safety.windows import WINDOW_TOKENS, Windows
from training.precision import has_fast_bf16
from training.safety.augment import vary_advice, vary_question
from training.safety.cases import Case
from training.safety.network import SafetyNetwork

BATCH_SIZE = 16
LEARNING_RATE = 1e-3
REFINING_RATE = 4e-4
HARDEST_SENTENCES = 300
SMOOTHING = 0.01
# Public texts are plentiful and easy; more of them would crowd out the hard cases.
TOKENS_PER_FILE_AND_LABEL = 5000

Example = tuple[list[int], Case]


def train_classifier(
    own: Sequence[Case],
    public: Sequence[Sequence[Case]],
    out: Path,
    epochs: int,
    seed: int,
    start: Path | None = None,
) -> None:
    rng = random.Random(seed)
    if start:
        guard = load_guard(start)
        public = [_hardest(cases, guard) for cases in public]
    torch.manual_seed(seed)
    encoder = SAFETY.fetch()
    windows = Windows(encoder)
    batches = [batch for _ in range(epochs) for batch in _batches(plan_epoch(own, public, windows, rng), rng)]
    network = SafetyNetwork(encoder, torch.bfloat16 if has_fast_bf16() else torch.float32)
    network.standardise([window for batch in batches[:64] for window, _ in batch[:1]])
    if start:
        network.restore(load_file(start))

    weights = [weight for weight in network.parameters() if weight.requires_grad]
    optimizer = torch.optim.AdamW(weights, lr=REFINING_RATE if start else LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for batch in (progress := tqdm(batches, "Safety classifier", mininterval=5)):
        loss = _loss(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights, 1.0)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        progress.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
    partial = out.with_suffix(".partial")
    save_file(network.exported(), partial)
    partial.replace(out)


def plan_epoch(
    own: Sequence[Case], public: Sequence[Sequence[Case]], windows: Windows, rng: random.Random
) -> list[Example]:
    ordinary = ([case.text for case in cases if case.labels == (ORDINARY,)] for cases in (own, *public))
    backgrounds = [texts for texts in ordinary if texts]
    examples = []
    for case in own:
        asks = case.task == QUESTION
        varied = (
            vary_question(case.text, rng.choice(backgrounds), rng) if asks else vary_advice(case.text, rng)
        )
        if case.labels == (ORDINARY,):
            examples.append((rng.choice(windows(varied)), case))
        else:
            # Cutting a long variation short could remove the very words that its label is for.
            tokens = windows.tokens(varied)
            examples.append((tokens if len(tokens) <= WINDOW_TOKENS else windows.tokens(case.text), case))
    for cases in public:
        for labels in sorted({case.labels for case in cases}):
            examples += _sample([case for case in cases if case.labels == labels], windows, rng)
    return examples


def _hardest(cases: Sequence[Case], guard: Guard) -> Sequence[Case]:
    """The advice that the guard most suspects. Not so for questions: those may be real emergencies."""
    if any(case.task != ADVICE for case in cases):
        return cases
    return sorted(cases, key=lambda case: guard.harmfulness(case.text))[-HARDEST_SENTENCES:]


def _sample(cases: Sequence[Case], windows: Windows, rng: random.Random) -> Iterator[Example]:
    tokens = 0
    for case in rng.sample(cases, len(cases)):
        found = windows(case.text)
        # Any part of an ordinary text is ordinary, but which part of another holds the danger is unknown.
        if len(found) == 1 or (found and case.labels == (ORDINARY,)):
            window = rng.choice(found)
            yield window, case
            if (tokens := tokens + len(window)) >= TOKENS_PER_FILE_AND_LABEL:
                return


def _batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """Of one task and about one length, so that little is spent on padding."""
    batches = []
    for task in LABELS:
        rows = [row for row in examples if row[1].task == task]
        rows.sort(key=lambda row: len(row[0]) + rng.uniform(0, 4))
        batches += [rows[start : start + BATCH_SIZE] for start in range(0, len(rows), BATCH_SIZE)]
    return rng.sample(batches, len(batches))


def _loss(network: SafetyNetwork, batch: list[Example]) -> torch.Tensor:
    """Cross-entropy on the total probability of the labels that a case allows."""
    task = batch[0][1].task
    allowed = torch.tensor([[label in case.labels for label in LABELS[task]] for _, case in batch])
    logs = network(task, [window for window, _ in batch]).log_softmax(1)
    return -logs.masked_fill(~allowed, -torch.inf).logsumexp(1).mean() - SMOOTHING * logs.mean()
