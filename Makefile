.PHONY: demo test test-all lint setup

BIN := .venv/bin

demo: setup
	$(BIN)/plbert demo

test: setup
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal -m 'not slow'

test-all: setup
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist worksteal

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

setup:
	@bash tools/setup.sh
