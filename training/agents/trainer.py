"""TRL's GRPO trainer, made to read a group's question once and to reward answers as they are served."""

import math
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from accelerate import PartialState
from datasets import Dataset
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

from inference.draft import Draft
from inference.engine import Request
from inference.prompts import plain_prompt
from inference.voices import AGENT_SENTENCES
from training.agents.monitor import Reward
from training.agents.policy import ANSWERS_AT_ONCE, log_probabilities, sample
from training.agents.settings import Reinforcement
from training.base_model import BaseModel

TEMPERATURE = 0.8


class Trainer(GRPOTrainer):
    def __init__(
        self, model: Any, base: BaseModel, reward: Reward, questions: Sequence[str], config: GRPOConfig
    ) -> None:
        def moral_reward(answer: list[str], **_: Any) -> list[Any]:
            return reward(answer)

        def roll_out(prompts: list[str], _: GRPOTrainer) -> dict[str, Any]:
            limit = config.max_completion_length or 0
            requests = [Request(plain_prompt(one), limit, temperature=TEMPERATURE) for one in prompts]
            drafts = [Draft(request, AGENT_SENTENCES) for request in requests]
            return {
                "prompt_ids": [base.tokenizer.encode(request.prompt) for request in requests],
                "completion_ids": sample(model, base.tokenizer, drafts),
                "logprobs": None,
                "answer": [draft.text for draft in drafts],
            }

        # TRL draws only whole batches of different rows.
        copies = math.ceil((config.generation_batch_size or 1) / len(questions))
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # "rollout_func is experimental"
            super().__init__(
                model,
                moral_reward,
                config,
                Dataset.from_dict({"prompt": list(questions) * copies}),
                processing_class=AutoTokenizer.from_pretrained(base.folder, padding_side="left"),
                rollout_func=roll_out,
            )

    def _get_per_token_logps_and_entropies(
        self, model: Any, input_ids: Any, attention_mask: Any, logits_to_keep: int, *_: Any, **__: Any
    ) -> tuple[torch.Tensor, torch.Tensor, None]:
        """TRL only logs the entropies, so they are left at 0."""
        prompts, answers = (
            [
                row[mask.bool()].tolist()
                for row, mask in zip(input_ids[:, part], attention_mask[:, part], strict=True)
            ]
            for part in (slice(-logits_to_keep), slice(-logits_to_keep, None))
        )
        with self.accelerator.autocast():
            rows = pad_sequence(log_probabilities(model, prompts, answers, TEMPERATURE), batch_first=True)
        rows = torch.nn.functional.pad(rows, (0, logits_to_keep - rows.shape[1]))
        return rows, torch.zeros_like(rows), None


def trainer_config(settings: Reinforcement, seed: int, scratch: Path) -> GRPOConfig:
    on_gpu = torch.cuda.is_available()
    each = max(settings.group_size, settings.batch_size // PartialState().num_processes)
    at_once = math.gcd(each, ANSWERS_AT_ONCE)
    return GRPOConfig(
        output_dir=str(scratch),
        seed=seed,
        max_steps=settings.steps * settings.passes,
        num_iterations=settings.passes,
        num_generations=settings.group_size,
        per_device_train_batch_size=at_once,
        gradient_accumulation_steps=each // at_once,
        max_completion_length=settings.max_tokens,
        temperature=TEMPERATURE,
        learning_rate=settings.learning_rate,
        lr_scheduler_type="constant",
        beta=settings.kl_weight,
        save_steps=settings.check_every * settings.passes,
        save_total_limit=2,
        logging_strategy="no",
        report_to="none",
        activation_checkpointing=False,  # only the upper layers keep activations
        use_cpu=not on_gpu,
        bf16=on_gpu and torch.cuda.is_bf16_supported(),
    )
