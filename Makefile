PYTHON ?= python3
BIN := .venv/bin
VENV := .venv/.complete
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: setup sim test conformance lint formal signoff synth bench trial waves clean

setup: $(VENV) .venv/.runtimes
	$(BIN)/python -m requant_tb.tools verilator

# The stamp comes last, so an interrupted set-up starts again.
$(VENV): pyproject.toml constraints.txt
	$(PYTHON) -m venv --clear .venv
	$(PIP) --editable ".[dev]"
	touch $@

# The real runtimes, for `requant replay`. Not every platform has wheels for all of them.
.venv/.runtimes: $(VENV)
	for extra in litert tflite-micro onnx; do $(PIP) --editable ".[$$extra]" || echo "skipped $$extra"; done
	touch $@

# SEED=7 picks other cases, TEST=ties picks tests, WAVES=1 records them, SIM=icarus uses Icarus.
sim: $(VENV)
	@$(BIN)/requant sim $(if $(SEED),--seed '$(SEED)') $(if $(TEST),--test '$(TEST)') $(if $(SIM),--simulator '$(SIM)')

test: $(VENV) .venv/.runtimes
	$(BIN)/pytest --numprocesses auto --dist worksteal

conformance: $(VENV)
	@$(BIN)/requant conformance "$(or $(VECTORS),tests/vectors)"

lint: $(VENV)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/python -m requant_tb.lint

formal signoff waves: $(VENV)
	@$(BIN)/requant $@

synth: $(VENV)
	$(PIP) --editable ".[synth]"
	@$(BIN)/requant synth

bench: $(VENV) .venv/.runtimes
	$(BIN)/python tests/benchmarks/run.py $(PART)

# Installs the last commit as a wheel and from a git URL, outside the checkout, and uses it.
trial: $(VENV)
	$(BIN)/python tests/install_trial.py

clean:
	rm -rf build
