PYTHON ?= python3
VENV ?= .venv
FUZZ_SECONDS ?= 600
PORT ?= 8000
BIN := $(VENV)/bin
GDSCRIPT := godot src tests benchmarks
# Where the programs that open exports are installed.
export TEEM_JUDGES ?= .judges

.PHONY: demo test lint bench soak fuzz sheets gallery reference field-data validator test-engines test-packaging test-frozen engine wheel test-library test-platforms web playground test-web godot test-godot dotnet test-dotnet lint-dotnet test-gpu check-cuda bench-gpu

# macOS and Windows always have a display.
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname -s))

demo: $(VENV)/installed
ifneq ($(HAS_DISPLAY),)
	$(BIN)/teem view murmuration
else
	$(BIN)/teem render murmuration -o out/murmuration.mp4 --seconds 10
	@echo "The video is $(CURDIR)/out/murmuration.mp4"
endif

# Two processes share the cores, so idle threads must sleep rather than spin. Many tests start a Python,
# which is slower without bytecode.
test: $(VENV)/installed-dev
	OMP_WAIT_POLICY=PASSIVE PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n 2 --dist loadfile

# TARGETS picks some of them, as in `make engine TARGETS="linux-x64 wasm"`.
engine: $(VENV)/installed-engine
	PYTHONPATH=tools $(BIN)/python -m engine libraries $(TARGETS)

wheel: $(VENV)/installed-engine
	PYTHONPATH=tools $(BIN)/python -m engine wheels $(TARGETS)

test-library: $(VENV)/installed-dev
	$(MAKE) engine TARGETS=linux-x64
	$(BIN)/pytest -q -n 2 tests/library

# Runs the libraries under Wine, QEMU and Node, and fuzzes this machine's under Valgrind.
test-platforms: $(VENV)/installed-packaging engine godot
	tests/platforms/install-emscripten $(TEEM_JUDGES)
	$(BIN)/pytest -q -rs -n 2 tests/platforms

web: $(VENV)/installed-engine node_modules/installed
	PYTHONPATH=tools $(BIN)/python -m web build

playground: web
	PYTHONPATH=tools $(BIN)/python -m web serve --port $(PORT)

test-web: $(VENV)/installed-dev web
	$(BIN)/pytest -q -n 2 --dist loadfile tests/web

# These two take TARGETS too.
godot: $(VENV)/installed-engine
	PYTHONPATH=tools $(BIN)/python -m godot build $(TARGETS)

dotnet: $(VENV)/installed-engine
	tools/dotnet/install-sdk $(TEEM_JUDGES)
	PYTHONPATH=tools $(BIN)/python -m dotnet build $(TARGETS)

test-godot: $(VENV)/installed-dev
	$(MAKE) godot TARGETS=linux-x64
	tests/engines/install-programs $(TEEM_JUDGES)
	$(BIN)/pytest -q -n 2 tests/godot

test-dotnet: $(VENV)/installed-dev
	$(MAKE) dotnet TARGETS=linux-x64
	$(BIN)/pytest -q tests/dotnet

lint-dotnet: $(VENV)/installed-engine
	tools/dotnet/install-sdk $(TEEM_JUDGES)
	PYTHONPATH=tools $(BIN)/python -m dotnet lint

validator: $(TEEM_JUDGES)/node_modules/gltf-validator

test-engines: $(VENV)/installed-dev validator $(TEEM_JUDGES)/bpy/installed $(TEEM_JUDGES)/ursina/installed
	tests/engines/install-programs $(TEEM_JUDGES)
	$(BIN)/pytest -q tests/engines
	@echo "The programs' own pictures are in $(CURDIR)/out/engines"

# These install teem from a wheel, into new environments.
test-packaging: $(VENV)/installed-packaging
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q -rs tests/packaging

test-frozen: $(VENV)/installed-packaging
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q -rP tests/packaging/test_frozen.py

test-gpu: $(VENV)/installed-cuda
	$(BIN)/pytest -q -rs tests/gpu

# Needs no card, but Linux and a C compiler.
check-cuda: $(VENV)/installed-cuda
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q tests/gpu --stand-in

bench-gpu: $(VENV)/installed-cuda
	$(BIN)/python -m pip install -q -e '.[bench]'
	$(BIN)/python benchmarks/gpu.py

lint: $(VENV)/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	PYTHONPATH=tools $(BIN)/python -m engine lint
	PYTHONPATH=tools $(BIN)/python -m godot lint
	$(BIN)/gdlint $(GDSCRIPT)
	$(BIN)/gdformat --check --line-length 110 $(GDSCRIPT)
	PYTHONPATH=tools $(BIN)/python -m web generate
	npx tsc
	npx eslint
	npx prettier --check --log-level warn '**/*.{js,mjs,ts,css,html}'

bench: $(VENV)/installed-dev web
	$(BIN)/python -m pip install -q -e '.[bench]'
	$(BIN)/python benchmarks/flocks.py
	$(BIN)/python benchmarks/waits.py
	$(BIN)/python benchmarks/play.py
	$(BIN)/python benchmarks/new_life.py
	PYTHONPATH=tests:tools $(BIN)/python benchmarks/library.py
	PYTHONPATH=tests:tools $(BIN)/python benchmarks/browser.py
	$(MAKE) godot TARGETS=linux-x64
	tests/engines/install-programs $(TEEM_JUDGES)
	PYTHONPATH=tests $(BIN)/python benchmarks/godot_addon.py
	$(BIN)/python benchmarks/frames.py
	$(BIN)/python benchmarks/places.py
	$(BIN)/python benchmarks/city_scenery.py
	$(BIN)/python benchmarks/sprites.py
	$(BIN)/python benchmarks/panda3d_flock.py
	$(BIN)/python benchmarks/batch.py
	$(BIN)/python benchmarks/scaling.py
	$(BIN)/python benchmarks/bakes.py

soak: $(VENV)/installed-dev
	$(BIN)/pytest -q -rP tests/soak

fuzz: $(VENV)/installed-dev
	PYTHONPATH=tests $(BIN)/python -m fuzzing --seconds $(FUZZ_SECONDS)

field-data: $(VENV)/installed-dev
	PYTHONPATH=tests $(BIN)/python tools/field_data.py

reference: $(VENV)/installed-dev
	$(BIN)/python tools/api_page.py
	$(BIN)/python tools/settings_page.py
	PYTHONPATH=tools $(BIN)/python tests/released/surface.py

gallery: $(VENV)/installed-dev
	$(BIN)/python tools/gallery.py

sheets: $(VENV)/installed
	$(BIN)/python tools/sheets.py

node_modules/installed: package.json
	npm install --silent --no-package-lock
	touch $@

$(TEEM_JUDGES)/node_modules/gltf-validator:
	npm install --silent --no-save --no-package-lock --prefix $(TEEM_JUDGES) gltf-validator three playwright-core

# Blender pins its own NumPy, and each of its releases is for one version of Python.
$(TEEM_JUDGES)/bpy/installed:
	python=$$(tests/engines/find-python 3.11 3.13) && "$$python" -m venv $(TEEM_JUDGES)/bpy
	$(TEEM_JUDGES)/bpy/bin/python -m pip install -q bpy
	touch $@

$(TEEM_JUDGES)/ursina/installed: pyproject.toml
	python=$$(tests/engines/find-python 3.12 3.13) && "$$python" -m venv $(TEEM_JUDGES)/ursina
	$(TEEM_JUDGES)/ursina/bin/python -m pip install -q -e . ursina
	touch $@

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev,engine]'
	touch $@ $(VENV)/installed $(VENV)/installed-engine

$(VENV)/installed-engine: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[engine]'
	touch $@ $(VENV)/installed

$(VENV)/installed-packaging: $(VENV)/installed-dev
	$(BIN)/python -m pip install -q build uv
	touch $@

$(VENV)/installed-cuda: $(VENV)/installed-dev
	$(BIN)/python -m pip install -q -e '.[cuda]'
	touch $@
