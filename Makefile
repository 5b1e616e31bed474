PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
WHEEL := tests/clients/node_modules/.wheel

.PHONY: demo test lint soak bench clients

demo: $(VENV)/.runtime
	$(BIN)/growmos demo

# The tests start hundreds of processes, and under PYTHONDONTWRITEBYTECODE each would compile the source again.
test: $(VENV)/.installed
	$(BIN)/python -m compileall -q growmos
	$(BIN)/pytest -q -n auto

lint: $(VENV)/.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-logo
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

soak: $(VENV)/.installed
	SOAK=1 $(BIN)/pytest -q -s tests/test_survival.py tests/test_fuzzing.py tests/test_cache_damage.py

bench: $(VENV)/.installed
	$(BIN)/python -m benchmarks.speed
	$(BIN)/python -m benchmarks.lived

# Linux only. The model is fetched first, since the clients then run with no network but loopback.
# With SIDEKIQ set to a clone of sidekiq/sidekiq, two clients also work there, with growmos installed from its wheel.
clients: $(VENV)/.installed
	npm install --prefix tests/clients --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error
	$(BIN)/python -c 'from tests.conftest import MODEL, download; download.fetch(MODEL)'
	rm -rf $(WHEEL) && $(BIN)/pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir $(WHEEL) .
	unshare -n $$([ $$(id -u) = 0 ] || echo -r) sh -c 'ip link set lo up && $(BIN)/pytest -q -s tests/clients/real_turns.py'

$(VENV)/.runtime: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	touch $@

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ $(VENV)/.runtime
