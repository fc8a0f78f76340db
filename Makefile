PYTHON ?= python3
DATA ?= $(or $(SEQWARRANT_TEST_DATA),../shared/data)
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test lint bench eval

demo: .venv/.installed
	rm -rf build/demo
	$(BIN)/seqwarrant demo build/demo

test: .venv/.test build/validator/.installed
	$(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist loadgroup

lint: .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/snakefmt --check workflow rules
	SEQWARRANT_HOME=$(CURDIR)/build/test-home $(BIN)/python tests/tools/lint_workflow.py

# Peers: bcftools and vcfanno on PATH. The splicing programs are installed under build/peers.
bench: .venv/.installed
	$(BIN)/python -m benchmarks $(DATA) $(SUITES)

# The planner against a real language model, as litellm names it.
eval: .venv/.agent
	$(BIN)/python -m benchmarks.planner '$(or $(MODEL),$(SEQWARRANT_MODEL),$(error Give MODEL=NAME))' \
		--api-base '$(or $(API_BASE),$(SEQWARRANT_API_BASE))' $(if $(SET),--set $(SET))

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) --editable .
	touch $@

.venv/.agent .venv/.test .venv/.lint: .venv/.%: .venv/.installed
	$(PIP) --editable '.[$*]'
	touch $@

build/validator/.installed: tests/tools/validator.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	touch $@
