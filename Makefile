PYTHON ?= python3
BIN := .venv/bin
# Tests and benchmarks start hundreds of processes, which should not each compile the package.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: bench demo quick simulate test lint

demo: .venv/.ready
	@$(BIN)/python examples/demo.py

quick: lint
	$(BIN)/pytest -m "not server" --numprocesses 2 --dist worksteal

test: lint
	$(BIN)/pytest --servers --numprocesses 3 --dist worksteal

SEEDS ?= 0 100000
simulate: .venv/.ready
	PYTHONPATH=tests $(BIN)/python -m simulation $(SEEDS)

# ONLY=core runs just the quick parts that hold the main floors. bench/run.py lists the parts.
bench: .venv/.ready
	$(BIN)/python bench/run.py $(ONLY)

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

.venv/.ready: pyproject.toml
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	touch $@
