"""The in-process CPU engine, on ONNX Runtime. docs/engine.md explains it."""
