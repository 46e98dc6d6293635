PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The labelled photos: a folder of data sets. Tests that need them skip if it is not set.
DATA ?= $(DERMWAVE_DATA)
# The model that the browser example judges with.
MODEL ?= builtin
BUILD_INPUTS := pyproject.toml setup.py constraints.txt $(wildcard edge/dermwave/_native/*.py)
# Newer pips keep the constraints of the build's own environment apart.
INSTALL := PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt $(BIN)/python -m pip install --quiet
NEWEST := build/newest/bin
TESTS := --numprocesses=auto --dist=loadfile --ignore=tests/arm --ignore=tests/browser --ignore=tests/install

export ORT_DISABLE_TELEMETRY := 1
export DERMWAVE_DATA := $(DATA)

.PHONY: demo test test-newest test-arm test-browser test-install lint wheels browser model bench constraints newest

demo: $(VENV)/edge.stamp
	$(BIN)/python examples/draw_synthetic.py build/synthetic.jpg
	$(BIN)/dermwave predict build/synthetic.jpg

test: $(VENV)/dev.stamp
	$(BIN)/pytest $(TESTS)

# On the newest versions that pyproject.toml allows, installed as a user installs them.
test-newest: newest
	$(NEWEST)/pytest $(TESTS)

# Pins those versions, once the tests pass on them.
constraints: test-newest
	{ echo "# The tested versions. \`make constraints\` refreshes them."; \
	  $(NEWEST)/python -m pip freeze --all --exclude dermwave --exclude pip; } > constraints.txt

test-arm: $(VENV)/dev.stamp
	$(BIN)/pytest tests/arm

test-browser: browser
	$(BIN)/pytest tests/browser

test-install: $(VENV)/dev.stamp
	$(BIN)/pytest tests/install

lint: $(VENV)/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy

wheels: $(VENV)/dev.stamp
	$(BIN)/python -m dermwave_bench.emulation.wheels

browser: $(VENV)/dev.stamp examples/browser/node_modules/.package-lock.json
	$(BIN)/dermwave export "$(MODEL)" --portable -o build/portable.onnx
	$(BIN)/python examples/browser/build.py build/portable.onnx build/browser

examples/browser/node_modules/.package-lock.json: examples/browser/package-lock.json
	cd examples/browser && npm ci --no-audit --no-fund

# A sensitivity of 95% at the hardest clinic would clear fewer than 45% of a screening clinic's harmless lesions.
model: $(VENV)/dev.stamp
	@test -d "$(DATA)" -a -d "$(PICTURES)" || { echo "Name the corpus and other pictures: make model DATA=... PICTURES=..." >&2; exit 2; }
	$(BIN)/dermwave train "$(DATA)"/*/labels.csv -o build/run --other-pictures "$(PICTURES)" --sensitivity 0.925 \
	  --same-clinic isic2016,msk2019 --same-clinic bcn-acral,bcn2019
	$(BIN)/dermwave export build/run -o edge/dermwave/model/builtin.onnx

bench: $(VENV)/dev.stamp
	$(BIN)/pytest benchmarks

newest:
	rm -rf build/lib.*  # Or a module that has been deleted would be installed.
	$(PYTHON) -m venv --clear build/newest
	$(NEWEST)/python -m pip install --quiet --upgrade '.[dev]'

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# Installing compiles the kernel, so an edit to its source leaves no stale module behind.
$(VENV)/edge.stamp: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

$(VENV)/dev.stamp: $(BUILD_INPUTS) | $(BIN)/python
	$(INSTALL) --editable '.[dev]'
	touch $@ $(VENV)/edge.stamp
