PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench install-check

demo: .venv/base-installed
	$(BIN)/stormkin demo

test: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

# DATA is a folder of real imagery: see docs/development.md.
bench: .venv/dev-installed
	$(BIN)/python -m pip install --quiet --editable ".[bench]"
	$(BIN)/python benchmarks/cyclone_frame.py
	$(BIN)/python benchmarks/search_scale.py
	$(BIN)/python benchmarks/files.py $(DATA)
	$(BIN)/python benchmarks/web.py $(DATA)
	$(BIN)/python benchmarks/training.py $(DATA)
	$(BIN)/python benchmarks/growth.py

# Installs the package as users do, with no extras, and runs both jobs outside this folder.
install-check:
	work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && $(PYTHON) -m venv "$$work/venv" \
	&& "$$work/venv/bin/python" -m pip wheel --quiet --no-deps --wheel-dir "$$work" . \
	&& "$$work/venv/bin/python" -m pip install --quiet "$$work"/stormkin-*.whl \
	&& cd "$$work" && venv/bin/stormkin demo > demo.txt \
	&& venv/bin/stormkin cyclone report stormkin-demo/simulated-storm.nc \
	&& venv/bin/python -c "from stormkin import web; web.create_app(['stormkin-demo'])" \
	&& ! venv/bin/python -c "import torch" 2> /dev/null

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/base-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev-installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[train,satellite,cluster,dev]"
	touch $@ .venv/base-installed
