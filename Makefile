# Every target first sets up whatever it is missing. Pass options like this: make serve ARGS="--port 8000"

BIN := .venv/bin

.PHONY: serve test bench lint format client constraints

serve:
	@scripts/setup server
	@exec $(BIN)/memhold serve $(ARGS)

test:
	@scripts/setup tests
	$(BIN)/pytest --numprocesses 2 $(ARGS)

# Compares Memhold with its peers. For one of the other benchmarks: make bench NAME=search
NAME := compare
bench:
	@scripts/setup tools
	@scripts/setup server
	$(BIN)/python -m benchmarks.$(NAME) $(ARGS)

lint:
	@scripts/setup tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy client/memhold_client client/examples scripts/generate_client.py tests/client/typed_usage.py
	$(BIN)/python scripts/generate_client.py --check
	$(BIN)/lint-imports --no-logo
	$(BIN)/lint-imports --no-logo client/pyproject.toml
	node_modules/.bin/tsc
	node_modules/.bin/prettier --check --log-level warn memhold/static

format:
	@scripts/setup tools
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format
	node_modules/.bin/prettier --write --log-level warn memhold/static

# Rewrites the client's types and its table of operations from the OpenAPI document.
client:
	@scripts/setup tools
	$(BIN)/python scripts/generate_client.py

# Keeps the versions that still fit. To move them all forward: make constraints ARGS=--upgrade
constraints:
	@scripts/setup installer
	$(BIN)/uv pip compile pyproject.toml client/pyproject.toml --all-extras --universal --python-version 3.11 --quiet \
		--no-annotate --custom-compile-command "make constraints" --output-file constraints.txt $(ARGS)
