PYTHON ?= python3
BIN := .venv/bin
DEMO ?= demo

.PHONY: demo test test-windows lint verify

demo: .venv/.product
	$(BIN)/grader demo $(DEMO)

test: lint
	$(BIN)/pytest -q -n auto --dist loadfile

test-windows:
	PYTHON=$(PYTHON) .ci/test-windows

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

verify: .venv/.product
	$(BIN)/grader verify

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "gradekit needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch .venv/.product $@
