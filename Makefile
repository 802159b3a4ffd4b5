# Needs only Python and make. PyBullet has a wheel for 3.11 on x86-64 Linux, and compiles elsewhere.
PYTHON ?= $(shell python3.11 -c '' 2>/dev/null && echo python3.11 || echo python3)
BIN := .venv/bin

.PHONY: demo test lint constraints

demo: .venv/.product
	$(BIN)/saccadia run bus-stop --out out/demo --overwrite --open

test: .venv/.tools
	$(BIN)/pytest -n auto

lint: .venv/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Pins the newest versions that work together.
constraints:
	$(PYTHON) -m venv --clear build/pins
	build/pins/bin/pip install --quiet '.[sim,dev,cluster]'
	build/pins/bin/pip list --format freeze --exclude saccadia --exclude pip --exclude setuptools > constraints.txt

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[sim]'
	touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[sim,dev,cluster]'
	touch $@ .venv/.product
