PYTHON ?= python3
PORT ?= 8000

.PHONY: run test install lint

run: install
	.venv/bin/pulseline up --demo --port $(PORT)

test: install
	.venv/bin/pytest

lint: install
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Pulseline needs Python 3.11 or later, as in: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	.venv/bin/pip install --constraint constraints.txt --editable '.[dev]'
	touch $@
