PYTHON ?= python3
BIN := .venv/bin
# The labelled photos: a folder of data sets. Tests that need them skip if it is not set.
DATA ?= $(DERMWAVE_DATA)
COMPILED := $(shell grep -rl '^\# cython:' edge --include='*.py')

export ORT_DISABLE_TELEMETRY := 1
export DERMWAVE_DATA := $(DATA)

.PHONY: demo test test-arm test-install lint wheels model bench

demo: .venv/edge.stamp
	$(BIN)/python examples/draw_synthetic.py build/synthetic.jpg
	$(BIN)/dermwave predict build/synthetic.jpg

test: .venv/dev.stamp
	$(BIN)/pytest --numprocesses=auto --dist=loadfile --ignore=tests/arm --ignore=tests/install

test-arm: .venv/dev.stamp
	$(BIN)/pytest tests/arm

test-install: .venv/dev.stamp
	$(BIN)/pytest tests/install

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

wheels: .venv/dev.stamp
	$(BIN)/python -m dermwave_bench.wheels

model: .venv/dev.stamp
	@test -d "$(DATA)" || { echo "Name the folder that holds the data sets: make model DATA=..." >&2; exit 2; }
	set -- "$(DATA)"/*/labels.csv; test -f "$$1" || set -- "$(DATA)"; $(BIN)/dermwave train "$$@" -o build/run
	$(BIN)/dermwave export build/run -o edge/dermwave/builtin.onnx

bench: .venv/dev.stamp
	$(BIN)/pytest benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Installing compiles the kernel, so an edit to its source leaves no stale module behind.
.venv/edge.stamp: pyproject.toml setup.py $(COMPILED) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev.stamp: pyproject.toml setup.py $(COMPILED) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/edge.stamp
