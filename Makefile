PYTHON ?= python3
EXTRAS := voice,mic,mcp,webrtc,wyoming
BIN := .venv/bin
PEERS := tests/integrations/peers

.PHONY: run test test-pyannote test-peers test-install lint lint-web constraints

run: .venv/.run
	$(BIN)/earmark serve $(ARGS)

test: lint
	$(BIN)/pytest -n 2 --dist loadfile $(ARGS)

# pyannote.audio needs torch, so it gets an environment of its own. TORCH=torch==X picks a build.
PYANNOTE_VENV ?= .venv-pyannote
test-pyannote:
	$(PYTHON) -m venv $(PYANNOTE_VENV)
	$(PYANNOTE_VENV)/bin/python -m pip install -q -e '.[pyannote]' hypothesis pytest pytest-asyncio $(TORCH)
	$(PYANNOTE_VENV)/bin/pytest tests/hearing/test_pyannote.py $(ARGS)

# Pipecat, LiveKit and Mem0 in an environment of their own, against a server from this one.
test-peers: .venv/.test .venv-peers/.ready
	.venv-peers/bin/pytest $(PEERS) $(ARGS)

.venv-peers/.ready: $(PEERS)/requirements.txt $(PEERS)/constraints.txt
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/python -m pip install -q -r $(PEERS)/requirements.txt -c $(PEERS)/constraints.txt
	@touch $@

# Installs the last commit, as a wheel and from a git URL, outside the checkout, and serves from it.
test-install: .venv/.test
	$(BIN)/pytest tests/integrations/install.py $(ARGS)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The console's scripts and styles. Needs Node.js. ARGS=--write fixes what it can.
lint-web:
	npx --yes @biomejs/biome@2.6.11 check --error-on-warnings $(ARGS)

$(BIN)/python:
	@$(PYTHON) scripts/check_platform.py
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -c constraints.txt -e '.[$(EXTRAS)]'
	@touch $@

.venv/.test: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[$(EXTRAS),postgres,dev]'
	@touch $@

# Pins every dependency for every platform. Needs uv.
constraints:
	uv pip compile pyproject.toml --universal \
		$(addprefix --extra ,voice mic mcp webrtc wyoming postgres dev) \
		--python-version 3.11 --no-header --no-annotate --quiet -o constraints.txt
	uv pip compile $(PEERS)/requirements.txt --universal \
		--python-version 3.11 --no-header --no-annotate --quiet -o $(PEERS)/constraints.txt
