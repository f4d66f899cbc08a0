PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench

demo: .venv/base-installed
	$(BIN)/stormkin demo

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

bench: .venv/dev-installed
	$(BIN)/python benchmarks/cyclone_frame.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[train,satellite,dev]"
	touch $@ .venv/base-installed
