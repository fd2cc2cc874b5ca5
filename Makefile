# Needs Python 3.11 or later. Everything else is installed into .venv and build/ on first use.
PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q $(ARGS)
# Tests spend much of their time waiting for the engine, so three run at once.
PARALLEL := OPENBLAS_NUM_THREADS=1 $(BIN)/pytest -q -n 3 --dist loadfile $(ARGS)
NOT_OPENSEARCH := security or elasticsearch or java or elasticsearch9

.PHONY: help demo test test-page test-install test-opensearch2 test-elasticsearch \
	test-elasticsearch9 test-nodes test-two-nodes check lock clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / { printf "make %-20s %s\n", $$1, $$2 }' Makefile

demo: .venv/runtime ## Both jobs on the sample, or on FILE=offers.csv
	$(BIN)/clustercar demo $(if $(FILE),"$(FILE)") $(ARGS)

test: .venv/development ## The suite, on a local OpenSearch 3 that it starts
	@echo "Browser, install, Dask and other-engine tests have targets of their own: see 'make help'."
	@# Else each of the parallel processes would compile the kernels for itself.
	@$(BIN)/python -c "from clustercar.topics.osfc import warm_up; warm_up()" & \
		$(BIN)/python -c "from clustercar.offers.warming import warm_matcher; warm_matcher()"; wait
	$(PARALLEL) -m "not (page or install or nodes or $(NOT_OPENSEARCH))"

test-page: .venv/development ## The built-in page, also with security on; needs chromium on PATH, and Maven
	$(PYTEST) -m "page and not nodes"

test-install: .venv/development ## Both jobs after an install from a wheel and from git
	$(PYTEST) -m "install and not nodes"

test-opensearch2: .venv/development ## The engine's tests on OpenSearch 2.19
	$(PARALLEL) --engine opensearch2 -m "engine and not (page or install or nodes or $(NOT_OPENSEARCH))"

test-elasticsearch: .venv/development ## The same on Elasticsearch 8.19, and with security on; needs Maven
	$(PARALLEL) --engine elasticsearch -m "(security or engine and not (page or install or modules or java or elasticsearch9)) and not (page or nodes)"

test-elasticsearch9: .venv/development ## The same on Elasticsearch 9.5, and the Java client; needs Maven
	$(PARALLEL) --engine elasticsearch9 -m "engine and not (page or install or nodes or modules or security)"

test-nodes: .venv/development ## Replicas, failover, restarts and Dask, on clusters that the tests start
	$(PARALLEL) -m nodes

test-two-nodes: .venv/development ## The engine's tests on two nodes
	$(PYTEST) --engine two-nodes -m "engine and not (page or install or nodes or $(NOT_OPENSEARCH))"

check: .venv/development ## Lint, format, types and import contracts
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

lock: .venv/development ## Pin the versions again after a change to pyproject.toml
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras \
		--no-header --no-annotate --output-file requirements.lock pyproject.toml

clean: ## Remove .venv and build/
	rm -rf .venv build

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Needs Python 3.11 or later: name one with PYTHON=...")'
	$(PYTHON) -m venv .venv || { rm -rf .venv; exit 1; }

.venv/runtime: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable .
	@touch $@

# Clients 8 and 9 need different transports, so the older one gets a folder of its own.
.venv/development: pyproject.toml requirements.lock | $(BIN)/python
	$(BIN)/pip install --quiet --constraint requirements.lock --editable ".[dask,dev]"
	$(BIN)/pip install --quiet --upgrade --no-warn-conflicts --target build/client8 \
		elasticsearch==8.19.3 elastic-transport==8.19.1
	@touch $@ .venv/runtime
