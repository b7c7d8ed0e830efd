# Every target first sets up whatever it is missing. Pass options like this: make serve ARGS="--port 8000"

BIN := .venv/bin

.PHONY: serve test lint format constraints

serve:
	@scripts/setup server
	@exec $(BIN)/memhold serve $(ARGS)

test:
	@scripts/setup tests
	$(BIN)/pytest --numprocesses 2 $(ARGS)

lint:
	@scripts/setup tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

format:
	@scripts/setup tools
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

# Keeps the versions that still fit. To move them all forward: make constraints ARGS=--upgrade
constraints:
	@scripts/setup installer
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt $(ARGS)
