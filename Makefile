PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP ?= $(BIN)/pip

.PHONY: demo test check bench

demo: $(VENV)/.webmill
	rm -rf demo-store
	$(BIN)/python sample_data/serve.py $(BIN)/webmill run -s demo-store -c conf/sample.toml
	$(BIN)/webmill search -s demo-store -k 3 "why bread goes stale"

test: $(VENV)/.test
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

check: $(VENV)/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

bench: $(VENV)/.bench
	$(BIN)/python -m benchmarks $(ONLY)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.webmill: setup.cfg | $(BIN)/python
	$(PIP) install --quiet --editable .
	touch $@

$(VENV)/.test: setup.cfg | $(BIN)/python
	$(PIP) install --quiet --editable ".[spark,mrjob,emr,test,check]"
	touch $@

$(VENV)/.bench: setup.cfg benchmarks/requirements.txt | $(BIN)/python
	$(PIP) install --quiet --editable ".[spark,mrjob,test]" --requirement benchmarks/requirements.txt
	touch $@
