"""Turns a prompt into the model's tokens, for serving and training alike."""

import json
import re
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment
from tokenizers import Tokenizer

from inference.engine import Prompt
from inference.errors import ModelUnavailable

_SLOT = "\x00"


class ChatTokenizer:
    """Only the chat template can produce special tokens: typed in a message, they stay text."""

    def __init__(self, folder: Path) -> None:
        spec = json.loads((folder / "tokenizer.json").read_bytes())
        self._special = {token["content"]: token["id"] for token in spec["added_tokens"]}
        self.special_ids = frozenset(self._special.values())
        self._special_pattern = re.compile(
            "({})".format("|".join(map(re.escape, sorted(self._special, key=len, reverse=True))))
        )
        self.plain = Tokenizer.from_str(
            json.dumps(spec | {"added_tokens": [], "truncation": None, "padding": None})
        )

        config = json.loads((folder / "tokenizer_config.json").read_bytes())
        template_file = folder / "chat_template.jinja"
        template = template_file.read_text("utf-8") if template_file.exists() else config.get("chat_template")
        if not isinstance(template, str):
            raise ModelUnavailable("The model has no chat template. Choose an instruction-tuned model.")
        names = {
            name: token["content"] if isinstance(token, dict) else token
            for name, token in config.items()
            if name.endswith("_token")
        }
        self.end_id: int = self._special[names["eos_token"]]
        self._template = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(
            template, globals=names | {"strftime_now": lambda form: datetime.now().strftime(form)}
        )

    def encode_text(self, text: str) -> list[int]:
        return self.plain.encode(text, add_special_tokens=False).ids

    def encode(self, prompt: Prompt) -> list[int]:
        slots = [{"role": role, "content": _SLOT} for role, _ in prompt.messages]
        frame = self._template.render(messages=slots, add_generation_prompt=True) + _SLOT
        texts = iter([*(text for _, text in prompt.messages), prompt.opening])
        tokens: list[int] = []
        for piece in self._special_pattern.split(frame):
            if piece in self._special:
                tokens.append(self._special[piece])
            else:
                tokens += self.encode_text(re.sub(_SLOT, lambda _: next(texts), piece))
        return tokens

    def preamble(self, prompt: Prompt) -> list[int]:
        """The tokens that the prompt would start with whatever its last message."""
        *fixed, (role, _) = prompt.messages
        one, other = (self.encode(Prompt((*fixed, (role, text)))) for text in "a?")
        return one[: common_length(one, other)]


def common_length(one: Sequence[int], other: Sequence[int]) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((index for index, (a, b) in pairs if a != b), min(len(one), len(other)))
