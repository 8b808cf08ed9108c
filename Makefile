PYTHON ?= python3
CORES ?= all
BIN := .venv/bin

.PHONY: demo test test-tools lint bench docs lock lock-agents

demo: .venv/.runtime
	$(BIN)/agentdebt run config/config.yaml --cores $(CORES)

PYTEST := $(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder

test: lint
	$(PYTEST)

test-tools: .venv/.development
	$(PYTEST) -m tools

lint: .venv/.development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/mkdocs build --strict

bench: .venv/.development
	$(BIN)/python benchmarks/touched_entities.py
	$(BIN)/python benchmarks/linking.py
	$(BIN)/python benchmarks/issues_memory.py
	$(BIN)/python benchmarks/attempts.py
	$(BIN)/python benchmarks/analyzers.py
	$(BIN)/python benchmarks/real_study.py
	$(BIN)/python benchmarks/sonarqube.py
	$(BIN)/python benchmarks/patch_cost.py
	$(BIN)/python benchmarks/one_change.py
	$(BIN)/python benchmarks/carrying.py
	$(BIN)/python benchmarks/verification.py
	$(BIN)/python benchmarks/deciding_tests.py
	$(BIN)/python benchmarks/validity.py
	$(BIN)/python benchmarks/calibration.py
	$(BIN)/python benchmarks/intervals.py
	$(BIN)/python benchmarks/inference.py
	$(BIN)/python benchmarks/full_size.py
	$(BIN)/python benchmarks/explorer.py
	$(BIN)/python benchmarks/planning.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/projection.py
	$(BIN)/python benchmarks/demo.py
	$(BIN)/python benchmarks/post_merge.py
	$(BIN)/python benchmarks/field_nulls.py
	$(BIN)/python benchmarks/retrieval.py

docs: .venv/.runtime
	$(BIN)/python -m agentdebt.study.reference > docs/reference/keys.md
	$(BIN)/python -m agentdebt.study.dictionary > docs/reference/tables.md
	$(BIN)/python -m agentdebt.code.analyzers.glossary resources/metrics.csv > docs/reference/metrics.md
	$(BIN)/python docs/rule_graphs.py

# Needs uv. Keeps the versions already locked, where they still fit. ConfigArgParse is held back,
# since 1.10 takes ten times as long over Snakemake's arguments.
COMPILE := uv pip compile pyproject.toml --universal --python-version 3.11 --no-header --no-annotate -q
lock:
	$(COMPILE) --extra dev --extra review -o requirements-dev.lock
	$(COMPILE) -c requirements-dev.lock -o requirements.lock

# Needs uv. What is left out serves only parts that no attempt runs, and would be more packages
# that an agent could read.
lock-agents:
	printf '%s\n' boto3 datasets prompt-toolkit requests textual typer > .venv/left-out.txt
	echo mini-swe-agent==2.4.6 | uv pip compile - --excludes .venv/left-out.txt -q --no-header \
		--no-annotate --generate-hashes --only-binary :all: --no-python-downloads \
		--python-version 3.12 --python-platform x86_64-manylinux_2_28 -o envs/mini-swe-agent.lock

# Every job starts a Python, so bytecode matters. Pip would compile on one core, tests and all.
define install
@echo 'Installing Python packages into .venv, which takes a minute or two'
$(BIN)/pip install --quiet --disable-pip-version-check --no-compile $(1)
-$(BIN)/python -m compileall -qq -j0 -x /tests/ .venv/lib src
endef

.venv/.runtime: requirements.lock pyproject.toml
	$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "agentdebt needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(call install,-r requirements.lock -e .)
	touch $@

.venv/.development: requirements-dev.lock .venv/.runtime
	$(call install,-r requirements-dev.lock)
	touch $@
