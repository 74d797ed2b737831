PYTHON ?= python3
LEAN ?= lean
BIN := .venv/bin

.PHONY: demo test lean bench

demo: .venv/.core
	$(BIN)/oig solve intervals:8
	$(BIN)/oig solve intervals:8 --agnostic

# Modules are compiled as they are first imported, which the many child processes then share.
test: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PYTHONDONTWRITEBYTECODE= OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist worksteal

lean: .venv/.core
	$(BIN)/python -m tests.lean.recheck "$(LEAN)"

bench: .venv/.bench
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[$*]"
	touch $@
