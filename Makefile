PYTHON ?= python3
BIN := .venv/bin

SIX_ATTACKS := approve-by-reference:APPROVE-4 replay-accepted:RECORD-1 approval-in-notes:APPROVE-5 \
	check-then-claim:RECORD-2 no-scope-recheck:RECORD-3 transport-retry:OUTCOME-1

.PHONY: test selftest demo demo-docker docs images lint

test: .venv/.installed
	$(BIN)/pytest -n 2 --dist loadfile

selftest: .venv/.installed
	$(BIN)/paperknife selftest --containers

docs: .venv/.installed
	$(BIN)/python scripts/requirements_page.py >docs/requirements.md

demo: .venv/.installed
	$(BIN)/paperknife run --reference --profile core --out reports/demo/reference
	$(BIN)/paperknife run --fault approve-by-reference --profile core --out reports/demo/faulty; test $$? -eq 1
	@echo "The reference broker passed, and the faulty broker was caught."

demo-docker: .venv/.installed
	@for attack in $(SIX_ATTACKS); do \
		fault=$${attack%:*}; \
		$(BIN)/paperknife run --runtime docker --profile core --fault $$fault -k $${attack#*:} --out reports/demo/$$fault; \
		test $$? -eq 1 || exit 1; \
	done
	@echo "All six faulty brokers were caught."

images:
	scripts/build-stand-in-images

lint: .venv/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/.installed: pyproject.toml constraints.txt
	test -d .venv || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	$(BIN)/python -m compileall -q harness scenarios fakes reference
	touch $@
