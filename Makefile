# make run, make test and make bench do their own set-up. They need Python 3.14+, Node 26+ and make.

PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
SITE := pysrc/glassbead/_site/build.json
SOURCES := $(shell find pysrc web tools -name _site -prune -o -name _compiled -prune -o -name __pycache__ -prune -o -type f -print)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: run site kernels cross-link generate test test-quick test-wasm lint bench wheel chromium tools

run: site
	$(BIN)/glassbead serve $(ARGS)

site: $(SITE)

kernels: $(VENV)/.app
	$(BIN)/python tools/compile_kernels.py

# Checks that the kernels link for the platforms that the tests do not run on.
cross-link: $(VENV)/.app
	$(BIN)/python tools/compile_kernels.py --target macos --target windows

# The files that derive from the labs' settings.
generate: $(VENV)/.test
	$(BIN)/python tools/generate_api.py
	$(BIN)/python tools/generate_reference.py

test:
	$(MAKE) -j 2 site build/box2d build/pytest
	$(MAKE) chromium
	$(MAKE) -j 2 lint test-wasm
	$(BIN)/pytest -q -n 2 $(ARGS)

test-quick: $(VENV)/.test site
	$(BIN)/pytest -q -n 2 -m 'not browser and not slow and not install' $(ARGS)

test-wasm: site build/pytest
	node tools/pyodide.mjs tools/pyodide_tests.py tests/kernels tests/engines tests/inputs

lint: $(VENV)/.test site
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npx --no-install oxlint --deny-warnings web tools pysrc/glassbead/export/templates
	npx --no-install tsc --project tsconfig.json

bench: $(VENV)/.test $(VENV)/.peers site chromium
	$(BIN)/python -m bench $(ARGS)

wheel: $(VENV)/.app
	$(BIN)/python -m pip wheel --no-deps --wheel-dir dist .

tools:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null \
		|| { echo "glassbead needs Python 3.14 or later. Install it, or name it: make PYTHON=python3.14" >&2; exit 1; }
	@node -e 'process.exit(+(parseInt(process.versions.node) < 26))' 2>/dev/null && command -v npm >/dev/null \
		|| { echo "glassbead needs Node 26 or later, with npm, to build its page. See https://nodejs.org" >&2; exit 1; }

$(VENV)/.app: pyproject.toml | tools
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) --editable '.[build]'
	@touch $@

# Gymnasium's Box2D has no wheel, so Zig and SWIG from PyPI compile it. pip hides this environment's packages from
# a build, which breaks their launchers, so the build is pointed at the programs themselves.
LOOK_UP = $$($(BIN)/python -c 'import swig, ziglang; print($(1))')
ZIG = $(call LOOK_UP,ziglang.__path__[0])/zig
build/box2d: | $(VENV)/.app
	$(INSTALL) 'swig==4.*'
	PATH="$(call LOOK_UP,swig.BIN_DIR):$$PATH" SWIG_LIB="$(call LOOK_UP,swig.SWIG_LIB_ENV["SWIG_LIB"])" \
		CC="$(ZIG) cc" CXX="$(ZIG) c++" CFLAGS='-O1 -g0 -DNDEBUG' CXXFLAGS='-O1 -g0 -DNDEBUG' \
		$(BIN)/python -m pip wheel --quiet --disable-pip-version-check --wheel-dir $@.partial box2d-py==2.3.8
	mv $@.partial $@

$(VENV)/.test: $(VENV)/.app | build/box2d
	$(INSTALL) --find-links build/box2d --editable '.[test]'
	@touch $@

$(VENV)/.peers: $(VENV)/.app
	$(INSTALL) --editable '.[peers]'
	@touch $@

$(SITE): $(VENV)/.app $(SOURCES) manifest.json package-lock.json | tools
	$(BIN)/python -m compileall -q pysrc
	$(BIN)/python -m glassbead.site.build
	@touch $@

# For the tests that run in WebAssembly.
build/pytest: | $(VENV)/.app
	$(INSTALL) --target $@ pytest hypothesis openpyxl \
		$$($(BIN)/python -c 'from glassbead.site.vendor import PLATFORM; print(*PLATFORM)')

# The system's Chromium if there is one, and otherwise Playwright's own.
chromium: $(VENV)/.test
	@test -n "$$GLASSBEAD_CHROMIUM" || command -v chromium >/dev/null || command -v chromium-browser >/dev/null \
		|| $(BIN)/playwright install chromium \
		|| { echo "Chromium could not be downloaded. Install it with your package manager." >&2; exit 1; }
