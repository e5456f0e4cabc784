# `make demo` and `make test` do their own set-up, in .venv. To choose the Python: make demo PYTHON=python3.12

NEW_ENOUGH := import sys; sys.exit(sys.version_info < (3, 11))
PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11 python; do \
	$$python -c '$(NEW_ENOUGH)' 2>/dev/null && echo $$python && break; done)
# Every engine is a new Python process, which would compile its modules at each start.
unexport PYTHONDONTWRITEBYTECODE
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
# The tests send signals and make load, so they get a PID namespace where one is to be had. The shell is its init.
UNSHARE := unshare --pid --fork --mount-proc --kill-child $(if $(filter 0,$(shell id -u)),,--map-current-user)
ISOLATED = $(if $(shell $(UNSHARE) echo yes 2>/dev/null),$(UNSHARE) sh -c '"$$@"; exit' sh)

.PHONY: demo test lint lowest install

demo: .venv/installed
	$(BIN)/arena run

test: .venv/installed-dev
	$(ISOLATED) $(BIN)/python -m pytest -n 3 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Installs the lowest version that pyproject.toml allows of each dependency, and runs tests that use them all.
lowest: .venv/installed-dev
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct --only-binary :all: \
		--editable '.[cluster,notebook]'
	$(BIN)/uv pip install --quiet --python .venv/lowest --constraint constraints.txt pytest pytest-timeout hypothesis
	.venv/lowest/bin/python -m pytest tests/test_dependencies.py

install: .venv/installed

# pip is the last thing that venv makes, so a set-up that failed halfway is tried again.
$(BIN)/pip:
	@$(or $(PYTHON),false) -c '$(NEW_ENOUGH)' || \
		{ echo 'Python 3.11 or newer is needed. Name it: make $(MAKECMDGOALS) PYTHON=/path/to/python' >&2; exit 1; }
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing the arena into .venv; the first time takes a minute or two.'
	@$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	@echo 'Installing the arena and its test tools into .venv; the first time takes a few minutes.'
	@$(INSTALL) '.[dev]' --no-compile
	@touch $@ .venv/installed
