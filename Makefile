PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: chat test test-slow test-model lint bench lock

chat: $(READY)  ## Write an article in the terminal
	@$(BIN)/copydesk chat $(ARGS)

test: $(READY)
	$(BIN)/pytest -q -n auto $(ARGS)

test-slow: $(READY)  ## Several workers on Postgres, real sites, and the longer conversations
	$(BIN)/pytest -q -n 3 --dist loadfile -m slow $(ARGS)

test-model: $(READY)  ## The tests that download and run a small open model
	$(BIN)/pytest -q -m real_model $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

lock: $(READY)  ## Pin the dependencies that pyproject.toml names
	$(BIN)/uv pip compile -q pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate -o requirements.txt

$(READY): requirements.txt pyproject.toml
	@echo "Installing Copydesk into .venv" >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install -q -c requirements.txt uv
	@$(BIN)/uv pip install -q --python $(BIN)/python -c requirements.txt -e '.[local,eval,postgres,dev]'
	@touch $@
