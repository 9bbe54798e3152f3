PYTHON ?= python3
TORCH ?= torch
BIN := .venv/bin
INSTALLED := .venv/.installed
CPU_TORCH := --index-url https://download.pytorch.org/whl/cpu --retries 0 --timeout 10

.PHONY: setup run admin test lint

setup: $(INSTALLED)

run: setup
	$(BIN)/comvas serve $(if $(PORT),--port $(PORT))

admin: setup
	$(BIN)/comvas migrate --verbosity 0
	$(BIN)/comvas createsuperuser

test: setup
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "ComVas needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# On Linux, PyPI's torch brings gigabytes of CUDA libraries, which are no use without an NVIDIA GPU.
$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/pip
	@if [ "$$(uname)" = Linux ] && ! command -v nvidia-smi >/dev/null; then \
		$(BIN)/pip install --no-deps $(CPU_TORCH) '$(TORCH)' || echo "No CPU-only torch in reach; taking the usual one."; \
	fi
	$(BIN)/pip install '$(TORCH)' --editable '.[dev]'
	touch $@
