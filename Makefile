PYTHON ?= python3
BIN := .venv/bin
PINS := -c packaging/constraints.txt
XVFB := xvfb-run -a -s "-screen 0 1600x1000x24"
HOSTS := @anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 @google/gemini-cli@0.72.0
HOSTS_NEWEST := @anthropic-ai/claude-code@latest @openai/codex@latest @google/gemini-cli@latest
OFFLINE := unshare --map-root-user --net --pid --fork --kill-child --mount-proc \
	sh -c 'ip link set lo up && exec "$$@"' offline

.PHONY: run test lint hosts stress bench bundle smoke screenshots references

run: .venv/has-app ## Open the demo
	$(BIN)/memdesk demo

test: .venv/has-test ## Run the tests; they need no display. FLAGS=--exhaustive adds the slow sweeps
	$(BIN)/pytest -n auto $(FLAGS)

lint: .venv/has-lint ## ruff, strict mypy and the import check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

hosts: .venv/has-test ## Test against the real hosts, with no network. NEWEST=1 takes their latest
	npm install --silent --no-save --prefix build/hosts $(if $(NEWEST),$(HOSTS_NEWEST),$(HOSTS))
	MEMDESK_HOSTS=$(CURDIR)/build/hosts/node_modules/.bin $(OFFLINE) \
		$(BIN)/pytest -n 2 tests/real_hosts $(FLAGS)

stress: .venv/has-app ## Race a curator against agents that take no lock
	$(BIN)/python tests/writer/stress.py

bench: .venv/has-app .venv-peers/ready ## Measure speed beside the peers
	$(BIN)/python -m compileall -q app
	$(XVFB) $(BIN)/python -m tests.benchmarks.run .venv-peers/bin

bundle: .venv/has-bundle ## Build dist/memdesk, which needs no Python
	$(BIN)/pyinstaller --noconfirm --log-level WARN packaging/memdesk.spec

smoke: bundle ## Start the wheel, a git install and the bundle outside the checkout
	$(XVFB) $(BIN)/python packaging/smoke.py

screenshots: .venv/has-app ## Regenerate docs/images from the demo
	$(XVFB) $(BIN)/python packaging/screenshots.py docs/images

references: .venv/has-app ## Regenerate the references of rules and commands in docs/
	$(BIN)/python packaging/references.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/has-app: pyproject.toml packaging/constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable .
	touch $@

.venv/has-%: pyproject.toml packaging/constraints.txt | $(BIN)/python
	$(BIN)/pip install --quiet $(PINS) --editable ".[$*]"
	touch $@

.venv-peers/ready:
	$(PYTHON) -m venv .venv-peers
	.venv-peers/bin/pip install --quiet memory-lint==0.1.0 memory-doctor==0.2.0
	touch $@
