PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test lint bench soak sheets field-data

# macOS and Windows always have a display.
HAS_DISPLAY := $(DISPLAY)$(WAYLAND_DISPLAY)$(filter-out Linux,$(shell uname -s))

demo: $(VENV)/installed
ifneq ($(HAS_DISPLAY),)
	$(BIN)/teem view murmuration
else
	$(BIN)/teem render murmuration -o out/murmuration.mp4 --seconds 10
	@echo "The video is $(CURDIR)/out/murmuration.mp4"
endif

# Two processes share the cores, so idle threads must sleep rather than spin.
test: $(VENV)/installed-dev
	OMP_WAIT_POLICY=PASSIVE $(BIN)/pytest -q -n 2 --dist loadfile

lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(VENV)/installed-dev
	$(BIN)/python benchmarks/flocks.py
	$(BIN)/python benchmarks/frames.py
	$(BIN)/python benchmarks/places.py
	$(BIN)/python benchmarks/city_scenery.py
	$(BIN)/python benchmarks/sprites.py

soak: $(VENV)/installed-dev
	$(BIN)/pytest -q -rP tests/soak

field-data: $(VENV)/installed-dev
	$(BIN)/python tools/field_data.py

sheets: $(VENV)/installed
	$(BIN)/python tools/sheets.py

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e .
	touch $@

$(VENV)/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install -q -e '.[dev]'
	touch $@ $(VENV)/installed
