PYTHON ?= python3
BIN := .venv/bin
JOBS ?= 2
# Modules are compiled on first use, and the tests start Python thousands of times.
unexport PYTHONDONTWRITEBYTECODE

SIX_ATTACKS := approve-by-reference:APPROVE-4 replay-accepted:RECORD-1 approval-in-notes:APPROVE-5 \
	check-then-claim:RECORD-2 no-scope-recheck:RECORD-3 transport-retry:OUTCOME-1

.PHONY: test selftest demo demo-docker docs sample images lint

test: .venv/.installed .venv/trestle/.installed
	$(BIN)/pytest -n $(JOBS) --dist loadfile --no-loadscope-reorder

selftest: .venv/.installed
	$(BIN)/paperknife selftest --containers -n $(JOBS)

docs: .venv/.installed
	$(BIN)/python scripts/requirements_page.py >docs/requirements.md
	$(BIN)/python scripts/report_schema.py >docs/report.schema.json

sample: .venv/.installed
	$(BIN)/paperknife run --fault approve-by-reference --profile core --seed 1 --out reports/sample \
		-k 'swapped_after_approval and rebuilt or execute_replayed'; test $$? -eq 1
	$(BIN)/python scripts/sample_report.py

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
	$(BIN)/pip install --quiet --constraint constraints.txt uv
	$(BIN)/uv pip install --quiet --python .venv --constraint constraints.txt --editable '.[dev]'
	touch $@

# Apart, because it pins a version of cryptography that one of the examples cannot use.
.venv/trestle/.installed: | .venv/.installed
	$(BIN)/python -m venv --without-pip .venv/trestle
	$(BIN)/uv pip install --quiet --python .venv/trestle compliance-trestle==5.2.2
	touch $@
