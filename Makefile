PYTHON ?= $(shell for name in python3 python3.13 python3.12 python3.11; do \
	$$name -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$name && break; done)
BIN := .venv/bin
# pip would compile on one core, and the libraries' own tests too, which takes longer than all the rest.
PIP_INSTALL := $(BIN)/python -m pip install --quiet --no-compile --constraint constraints.txt --editable
COMPILE := $(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib >/dev/null 2>&1 || true

.PHONY: install demo test lint bench faults migration constraints

install: .venv/installed
	@$(BIN)/python -m thi_platform.hosting.binaries >/dev/null 2>&1 || sh scripts/install-system.sh postgresql

demo: install
	$(BIN)/thi demo

test: install .venv/installed-dev
	@sh scripts/install-system.sh browser
	$(BIN)/python -m pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: install .venv/installed-dev
	$(BIN)/python -m benchmarks.run
	$(BIN)/python -m benchmarks.ingest
	$(BIN)/python -m benchmarks.work_list

faults: install
	$(BIN)/python -m tests.ops.faults

migration: .venv/installed-dev
	$(BIN)/python -m thi_platform.hosting.new_migration
	$(BIN)/ruff format --quiet migrations && $(BIN)/ruff check --quiet --fix migrations

constraints: .venv/installed-dev
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate --no-header \
		pyproject.toml --output-file constraints.txt

$(BIN)/pip:
	$(if $(PYTHON),,$(error thi needs Python 3.11 or later. Install it, or run `make PYTHON=/path/to/python`))
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	@echo "Installing thi and its libraries in .venv. The first time takes a few minutes."
	$(PIP_INSTALL) .
	@$(COMPILE)
	@touch $@

.venv/installed-dev: .venv/installed
	$(PIP_INSTALL) '.[dev]'
	@$(COMPILE)
	@touch $@
