# Each target sets up what it needs. .venv holds the product; .venv-dev, an editable copy with the test tools.

PYTHON ?= $(or $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done), \
	$(error lored needs Python 3.11 or newer))
SOURCES := pyproject.toml $(shell find adapters clients daemon memory packaging -name __pycache__ -prune -o -type f -print)
PIP := -m pip install --quiet --disable-pip-version-check
DEV := .venv-dev/bin

.PHONY: install run demo test lint wheel-check bench kills soak openviking clean

install: .venv/.installed
	@echo "Installed $(CURDIR)/.venv/bin/lored"

run: .venv/.installed
	@test -f "$${LORED_CONFIG:-$${LORED_HOME:-$$HOME/.lored}/config.toml}" || .venv/bin/lored init
	@exec .venv/bin/lored run

demo: .venv/.installed
	@.venv/bin/python demo/demo.py

test: .venv-dev/.installed
	$(DEV)/pytest -q -n auto

lint: .venv-dev/.installed
	$(DEV)/ruff check .
	$(DEV)/ruff format --check .
	$(DEV)/basedpyright
	$(DEV)/lint-imports

wheel-check: .venv-dev/.installed
	$(DEV)/python tests/real/installed.py

bench: .venv/.installed
	.venv/bin/python benchmarks/bench.py $(ARGS)

kills: .venv-dev/.installed
	PYTHONPATH=tests $(DEV)/python -m support.kills $(ARGS)

soak: .venv-dev/.installed
	PYTHONPATH=tests $(DEV)/python -m support.soak $(ARGS)

openviking: .venv-dev/.installed .venv-openviking/.installed
	PYTHONPATH=tests unshare --net --map-root-user sh -c \
		'ip link set lo up && $(DEV)/python tests/real/openviking_server.py .venv-openviking $(ARGS)'

clean:
	rm -rf .venv .venv-dev .venv-openviking build dist *.egg-info

# An older pip writes launchers that import `re`, which costs the hook a third of its time.
# setuptools would pack whatever an earlier build left in build/.
.venv/.installed: $(SOURCES)
	@test -d .venv || { $(PYTHON) -m venv .venv && .venv/bin/python $(PIP) 'pip>=25.2'; }
	@rm -rf build
	.venv/bin/python $(PIP) .
	@rm -rf build
	@touch $@

.venv-dev/.installed: pyproject.toml
	@test -d .venv-dev || $(PYTHON) -m venv .venv-dev
	$(DEV)/python $(PIP) --editable '.[dev]'
	@touch $@

.venv-openviking/.installed:
	$(PYTHON) -m venv .venv-openviking
	.venv-openviking/bin/python $(PIP) openviking==0.5.2
	@touch $@
