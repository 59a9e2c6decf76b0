PYTHON ?= python3
BIN := .venv/bin
LEAN := .venv/.lean
READY := .venv/.ready
LOCK := $(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --generate-hashes \
	--no-header --no-annotate

.PHONY: setup compile test test-quick test-built lint generate bench bench-cold lock

compile: $(LEAN)
	$(BIN)/sublet compile

$(LEAN): locks/lean.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --require-hashes --no-deps -r locks/lean.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

setup: $(READY)

$(READY): requirements.lock locks/lean.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --require-hashes --no-deps -r requirements.lock
	$(BIN)/pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@ $(LEAN)

# Many tests start Python, which would compile Sublet each time where it may not write bytecode itself.
test: setup
	$(BIN)/python -m compileall -q lib components
	$(BIN)/pytest --numprocesses=auto --dist=loadgroup

# It names any test that is too slow to stay in it.
test-quick: setup
	$(BIN)/python -m compileall -q lib components
	$(BIN)/pytest --quick --durations=5 --durations-min=2

# Builds with Go, which it installs if need be. PROGRAMS="vcluster gator" builds only those, and runs the tests that need no other.
test-built: setup
	$(BIN)/python -m tools.built $(PROGRAMS)
	$(BIN)/pytest --numprocesses=auto --dist=loadgroup -m built --programs="$(PROGRAMS)"

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Everything that is derived from the code and committed.
generate: setup
	$(BIN)/python -m tools.generate
	$(BIN)/python -m tests.docs.shapes
	$(BIN)/sublet compile

bench: bench-cold
	$(BIN)/python -m tools.bench $(SIZES)
	$(BIN)/python -m tools.bench.pull_request --rounds 3 --no-receipts
	$(BIN)/python -m tools.bench.admission
	$(BIN)/python -m tools.bench.statement
	$(BIN)/python -m tools.bench.doctor
	$(BIN)/python -m tools.bench.status

bench-cold: setup
	$(BIN)/python -m tools.bench.cold $(ROUNDS)

# The locks that `sublet init` hands out take their versions from the one that the tests run with.
lock: setup
	$(LOCK) --extra dev --output-file requirements.lock
	$(LOCK) --constraints requirements.lock --output-file locks/full.lock
	$(LOCK) --constraints requirements.lock --excludes locks/not-lean.txt --output-file locks/lean.lock
	awk '/^[a-z]/ {inside = /^uv==/} inside' requirements.lock > locks/installer.lock
