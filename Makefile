PYTHON ?= python3
PYTEST_FLAGS ?=
BIN := .venv/bin
INSTALLED := .venv/installed
# ExecuTorch gets an environment of its own, which has no Vela. For 1.6, name executorch==1.6.0 alone.
EXECUTORCH ?= executorch==1.4.1 torch==2.13.0
EXECUTORCH_VENV := .venv-executorch
export PATH := $(CURDIR)/$(BIN):$(PATH)
# Without bytecode, each of the tests' hundreds of processes would compile the whole source again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: setup demo test lit pytest test-slow test-executorch lint typecheck format docs benchmark clean

setup: $(INSTALLED)

$(INSTALLED): pyproject.toml $(wildcard hardware/mlw/*)
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[dev]"
	touch $@

demo: setup
	$(BIN)/python examples/make_model.py build/demo/tiny.tflite
	$(BIN)/npu-compile build/demo/tiny.tflite --accelerator-config ethos-u55-128 --output-dir build/demo --verify

test: lit pytest

lit: setup
	$(BIN)/lit --succinct --verbose test

pytest: setup
	$(BIN)/pytest --quiet --numprocesses auto -m "not slow" $(PYTEST_FLAGS)

test-slow: setup
	$(BIN)/pytest --quiet --numprocesses auto -m slow $(PYTEST_FLAGS)

$(EXECUTORCH_VENV)/installed: pyproject.toml $(wildcard hardware/mlw/*)
	$(PYTHON) -m venv $(EXECUTORCH_VENV)
	$(EXECUTORCH_VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile \
		$(EXECUTORCH) --editable ".[executorch]" pytest pytest-xdist
	touch $@

test-executorch: $(EXECUTORCH_VENV)/installed
	OMP_NUM_THREADS=1 $(EXECUTORCH_VENV)/bin/pytest --quiet --disable-warnings --numprocesses auto test/pytorch $(PYTEST_FLAGS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

typecheck: setup
	$(BIN)/pyright --pythonpath $(BIN)/python

format: setup
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

docs: setup
	for generator in scripts/generate_*.py; do $(BIN)/python $$generator || exit 1; done

benchmark: setup
	$(BIN)/python benchmarks/compare_with_vela.py

clean:
	rm -rf .venv $(EXECUTORCH_VENV) build dist *.egg-info hardware/*.so
