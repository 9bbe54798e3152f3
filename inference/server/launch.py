"""The arguments and environment that make vLLM serve a bundle."""

import json

from inference.adapters import MAX_RANK
from inference.bundle import Bundle
from inference.embedded.architecture import MAX_CONTEXT
from inference.errors import ModelUnavailable
from inference.hub import fetch
from inference.names import adapter_name, base_name
from inference.server.loans import require_servable

# Personal adapters that can write at once, and that stay in memory between turns.
PERSONAL_SLOTS, PERSONAL_CACHE = 4, 24
ENVIRONMENT = {"VLLM_ALLOW_RUNTIME_LORA_UPDATING": "1", "VLLM_NO_USAGE_STATS": "1", "DO_NOT_TRACK": "1"}


def vllm_arguments(model: str, bundle: Bundle | None, host: str, port: int) -> list[str]:
    adapters, revision = (bundle.adapters, bundle.revision) if bundle else ({}, None)
    for folder in adapters.values():
        require_servable(folder)
    options = {
        "host": host,
        "port": port,
        "served-model-name": base_name(model, revision),
        "revision": revision,
        "tokenizer-revision": revision,
        "max-model-len": _context(model, revision),
        "generation-config": "vllm",
        "max-loras": len(adapters) + PERSONAL_SLOTS,
        "max-cpu-loras": len(adapters) + PERSONAL_CACHE,
        "max-lora-rank": MAX_RANK,
    }
    arguments = ["serve", model, "--enable-lora", "--disable-uvicorn-access-log"]
    for option, value in options.items():
        if value is not None:
            arguments += [f"--{option}", str(value)]
    if adapters:
        arguments.append("--lora-modules")
    for voice, folder in adapters.items():
        # As JSON, since the short form breaks on a comma in the path.
        arguments.append(json.dumps({"name": adapter_name(voice, folder), "path": str(folder.absolute())}))
    return arguments


def _context(model: str, revision: str | None) -> int:
    """Capped, since a model's whole window may not fit on the GPU."""
    try:
        shape = json.loads((fetch(model, ["config.json"], revision) / "config.json").read_bytes())
    except (OSError, ValueError) as error:
        raise ModelUnavailable(f"The model “{model}” has no readable config.json.") from error
    return min(shape.get("max_position_embeddings", MAX_CONTEXT), MAX_CONTEXT)
