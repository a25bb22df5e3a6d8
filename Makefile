PYTHON ?= python3
DATA ?= rotten_tomatoes
BIN = .venv/bin
INSTALLED = .venv/installed
ENCODER_INSTALLED = .venv/encoder-installed

.PHONY: notebooks test lab student encoder test-encoder embeddings bench accuracy calibration requirements check-python

notebooks: $(INSTALLED)
	$(BIN)/python notebooks/rerun.py

student: $(INSTALLED)
	$(BIN)/python notebooks/export_student.py student

test: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest --numprocesses auto

lab: $(INSTALLED)
	$(BIN)/jupyter lab notebooks

# The optional extra for NBLogistic(encoder=...): sentence-transformers and PyTorch.
encoder: $(ENCODER_INSTALLED)

# The extra's libraries are not pinned, so their warnings are not errors.
test-encoder: $(ENCODER_INSTALLED)
	$(BIN)/pytest --override-ini filterwarnings=default tests/encoder/test_encoder.py

embeddings: $(ENCODER_INSTALLED)
	$(BIN)/python data/embed_reviews.py

bench: $(INSTALLED)
	$(BIN)/python tests/benchmark/speed.py "$(DATA)" $(ARGS)
	$(BIN)/python tests/benchmark/run_notebooks.py $(ARGS)

accuracy: $(INSTALLED)
	$(BIN)/python tests/benchmark/accuracy.py $(DATA) $(ARGS)

calibration: $(INSTALLED)
	$(BIN)/python tests/benchmark/calibration.py $(DATA) $(ARGS)

# Pins the latest releases that pyproject.toml allows, with markers for every platform.
requirements: check-python
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --upgrade uv
	$(BIN)/uv pip compile pyproject.toml --extra lab --extra test --universal --upgrade --quiet \
		--python-version 3.15 --no-annotate --custom-compile-command "make requirements" \
		--output-file requirements.txt

check-python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15))' || { \
		echo "This project needs Python 3.15 or later; $(PYTHON) is $$($(PYTHON) --version 2>&1)."; \
		echo "Install it, then run: make $(MAKECMDGOALS) PYTHON=python3.15"; exit 1; }

# A .venv that an older Python created is rebuilt.
$(INSTALLED): pyproject.toml requirements.txt
	@$(MAKE) --no-print-directory check-python
	$(BIN)/python -c 'import sys; sys.exit(sys.version_info < (3, 15))' 2>/dev/null \
		|| $(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --quiet --requirement requirements.txt --editable .
	touch $@

$(ENCODER_INSTALLED): $(INSTALLED)
	$(BIN)/python -m pip install --quiet --constraint requirements.txt --editable ".[encoder]"
	touch $@
