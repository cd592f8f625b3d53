# Every target sets up what it needs: .venv from requirements.txt, and programs under .cache.

PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.installed

.PHONY: help demo test e2e lint bench soak generate pins clean

help:
	@sed -n 's/^\([a-z0-9]*\):.*## \(.*\)/make \1\t\2/p' Makefile | expand -t 16

demo: $(VENV) ## Watch the operator expire real LangGraph data, on a throwaway cluster
	@$(BIN)/python -m devkit.demo

test: $(VENV) ## Run every test that needs no node (ARGS go to pytest)
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

e2e: $(VENV) ## Run the tests on real pods (root, or E2E_KUBECONFIG: see docs/contributing.md)
	$(if $(E2E_KUBECONFIG),,$(BIN)/python -m devkit.node) $(BIN)/pytest tests/e2e -v $(ARGS)

lint: $(VENV) ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV) ## Measure against other ways to expire the same data
	$(BIN)/python -m benchmarks $(ARGS)

soak: $(VENV) ## Check the promises under random faults
	$(BIN)/python -m soak $(ARGS)

generate: $(VENV) ## Rewrite the files that are made from the models and the chart
	$(BIN)/python -m devkit.generate
	$(BIN)/python -m devkit.install_files

pins: $(VENV) ## Bring requirements.txt in line with pyproject.toml (ARGS=--upgrade for the newest)
	$(BIN)/uv pip compile pyproject.toml --group dev --universal --python-version 3.15 \
		--no-header --no-annotate --quiet --output-file requirements.txt $(ARGS)

clean: ## Remove .venv and the installed programs
	rm -rf .venv .cache

$(VENV): requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 15) or sys.exit("Python 3.15 or newer is needed: name one, as in make PYTHON=python3.15")'
	@echo "Installing Python packages into .venv (first use only)"
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps -r requirements.txt -e .
	@touch $@
