PYTHON ?= python3
GPU ?= $(shell command -v nvidia-smi)
BIN := .venv/bin
INSTALLED := .venv/.installed
CPU_TORCH := $(BIN)/pip install --no-deps torch==2.13.0+cpu

.PHONY: setup run admin test test-postgresql lint

setup: $(INSTALLED)

run: setup
	$(BIN)/comvas serve $(if $(PORT),--port $(PORT))

admin: setup
	$(BIN)/comvas migrate --verbosity 0
	$(BIN)/comvas createsuperuser

test: setup
	$(BIN)/pytest

test-postgresql: setup
	TEST_ON_POSTGRESQL=1 $(BIN)/pytest tests/moral

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "ComVas needs Python 3.11 or newer. Name one: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

# On Linux the usual torch brings gigabytes of CUDA libraries, which are no use without an NVIDIA GPU.
# So look for the CPU build first: where pip is set up to look, then at PyTorch's own index.
$(INSTALLED): pyproject.toml requirements.txt | $(BIN)/pip
	@if [ "$$(uname)" = Linux ] && [ -z "$(GPU)" ]; then \
		$(CPU_TORCH) 2>/dev/null \
		|| $(CPU_TORCH) --retries 0 --index-url https://download.pytorch.org/whl/cpu \
		|| echo "Found no CPU-only torch, so taking the usual one."; \
	fi
	$(BIN)/pip install --editable '.[dev]'
	touch $@
