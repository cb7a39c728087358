PYTHON ?= python3
BIN := .venv/bin

.PHONY: test demo lint

test: .venv/.installed
	$(BIN)/pytest

demo: .venv/.installed
	$(BIN)/paperknife run --reference --profile core --out reports/demo/reference
	$(BIN)/paperknife run --fault approve-by-reference --profile core --out reports/demo/faulty; test $$? -eq 1
	@echo "The reference broker passed, and the faulty broker was caught."

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q harness scenarios fakes reference
	touch $@
