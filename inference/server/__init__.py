"""Engines that stream from a model server: vLLM with the bundle's adapters, or any OpenAI-compatible one."""
