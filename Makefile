# Every target builds what it needs. See README.md.
PYTHON ?= python3
RESULTS ?= results
ARGS ?=
BIN := .venv/bin
READY := .venv/ready
KERNEL_TESTS := tests/kernels/test_arithmetic.py tests/solvers tests/models/*/test_maths.py \
	tests/models/harmonium tests/models/scenes tests/models/topics/test_inference.py \
	tests/models/tables/test_chained_equations.py tests/baselines/test_topics.py

ifneq ($(wildcard ../shared/data),)
export MULTICOND_DATA ?= $(abspath ../shared/data)
endif

.PHONY: run tables peers setup test test-bounds test-oldest test-deploy lint docs bench check reference pins schemas

run: $(READY)
	@$(BIN)/multicond reproduce mcl $(ARGS)

tables: peers
	@$(BIN)/multicond reproduce tables $(ARGS)

peers: $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/optional/peers.txt

setup: $(READY)
	@$(BIN)/python scripts/maintenance/warm_cache.py

test: $(READY)
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

test-bounds: $(READY)
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest $(KERNEL_TESTS) $(ARGS)

# The SLURM plugin is left out, because it needs a later NumPy and pandas than we do.
test-oldest: $(READY)
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/oldest
	echo snakemake-executor-plugin-slurm | $(BIN)/uv pip install --quiet --python .venv/oldest \
		--resolution lowest-direct --excludes /dev/stdin --editable . \
		--requirement pyproject.toml --extra workflow --extra dev
	.venv/oldest/bin/python -m pytest -n 2 --dist loadfile $(ARGS)

test-deploy: $(READY)
	$(BIN)/python -m pytest -n 2 -m deploy tests/deploy $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/python -m mypy
	PATH="$$PWD/$(BIN):$$PATH" snakefmt --check Snakefile workflow
	$(BIN)/lint-imports

docs: $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/optional/docs.txt
	rm -rf site docs/api
	$(BIN)/python -m sphinx --quiet --fail-on-warning --conf-dir docs . site
	@cp site/README.html site/index.html
	@echo "Open site/index.html"

bench: peers
	$(BIN)/python -m benchmarks $(ARGS)

check: $(READY)
	$(BIN)/python -m scripts.maintenance.check_results "$(RESULTS)"

reference: $(READY)
	$(BIN)/python -m scripts.maintenance.check_results "$(RESULTS)" --adopt
	$(BIN)/python -m scripts.maintenance.write_results

pins: $(READY)
	$(BIN)/python scripts/maintenance/refresh_pins.py

schemas: $(READY)
	$(BIN)/python scripts/maintenance/write_schemas.py

$(READY): envs/requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info[:2] <= (3, 15) else "Python 3.11 to 3.15 is needed; choose one with PYTHON=python3.13")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps --requirement envs/requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	@touch $@
