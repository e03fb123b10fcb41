BIN := .venv/bin
WANTED := $(shell cat .python-version)

# The real path of the first Python that is new enough, or of the one in `make PYTHON=...`.
# The second try is from /, since here pyenv's shims fail if .python-version is not installed.
PROBE := import os, sys; sys.exit(1) if sys.version_info < (3, 14) else print(os.path.realpath(sys.executable))
FOUND := $(shell for folder in . /; do \
	for name in $(if $(PYTHON),"$(PYTHON)",python$(WANTED) python3 python3.15); do \
	(cd $$folder && "$$name" -c '$(PROBE)') 2> /dev/null && exit; done; done)
VERSION := $(if $(FOUND),$(shell "$(FOUND)" -c 'import sys; print("%d.%d" % sys.version_info[:2])'))

ifneq ($(filter test,$(MAKECMDGOALS)),)
ifneq ($(VERSION),$(WANTED))
$(error The tests need Python $(WANTED), the newest that ONNX Runtime is built for; install it, or name it with make test PYTHON=/path/to/python$(WANTED))
endif
endif
ifeq ($(FOUND),)
$(error Found no Python 3.14 or later; install one, or name it with make PYTHON=/path/to/python)
endif

.PHONY: demo test always
.DELETE_ON_ERROR:

demo: .venv/installed
	$(BIN)/tenshot demo -o demo --overwrite

test: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

.venv/pyvenv.cfg: always
	@grep -qsxF "executable = $(FOUND)" $@ || { \
		echo "Making a new .venv with $(FOUND)"; rm -rf .venv && "$(FOUND)" -m venv .venv; }

.venv/installed: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install -e .
	touch $@

.venv/installed-dev: pyproject.toml .venv/pyvenv.cfg
	$(BIN)/python -m pip install -e ".[dev]"
	touch $@ .venv/installed
