PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: setup compile test test-live lint generate bench lock

compile: setup
	$(BIN)/sublet compile

setup: $(READY)

$(READY): requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --no-deps -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

test: setup
	$(BIN)/pytest

# Needs Go. PROGRAMS="vcluster gator" builds only those, and runs the tests that need no other.
test-live: setup
	$(BIN)/python -m tools.live $(PROGRAMS)
	$(BIN)/pytest -m live --programs="$(PROGRAMS)"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Everything that is derived from the code and committed.
generate: setup
	$(BIN)/python -m tools.generate
	$(BIN)/sublet compile

bench: setup
	$(BIN)/python -m tools.bench $(SIZES)

lock: setup
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --generate-hashes --no-header \
		--no-annotate --extra dev pyproject.toml --output-file requirements.lock
