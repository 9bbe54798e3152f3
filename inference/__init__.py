"""Everything that turns a question into answers. Nothing here knows of Django."""

import os

# These libraries report usage by default, and read their switches on import.
os.environ.update(ORT_DISABLE_TELEMETRY="1", HF_HUB_DISABLE_TELEMETRY="1", VLLM_NO_USAGE_STATS="1")
# ONNX Runtime's tiled attention is slower than its plain one at our lengths.
os.environ.setdefault("ORT_GQA_DISABLE_FLASH_ATTENTION", "1")
