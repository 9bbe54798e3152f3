"""The OpenAI-compatible API, which docs/api.md describes."""
