# The front door. CMake and Ninja do the work, in build/.
JOBS ?= $(shell nproc)
PREFIX ?= $(HOME)/.local

# NODE=1 is for a camera such as a Raspberry Pi: no Torch, cross compilers, QEMU or tests.
BUILD = build$(if $(NODE),-node)
OPTIONS = $(if $(NODE),-DOCELLI_TRAIN=OFF -DOCELLI_FIRMWARE=OFF -DOCELLI_TESTS=OFF)

.PHONY: programs all configure install deb demo test fuzz lint format clean

programs all: configure
	cmake --build $(BUILD) -j $(JOBS) --target $@

configure:
	@scripts/setup.sh $(if $(NODE),node)
	@test -f $(BUILD)/build.ninja || cmake -S . -B $(BUILD) -G Ninja $(OPTIONS)

install: programs
	cmake --install $(BUILD) --prefix "$(PREFIX)" --strip

deb: programs
	cd $(BUILD) && cpack

demo: configure
	cmake --build $(BUILD) -j $(JOBS) --target ocelli
	$(BUILD)/ocelli demo -o $(BUILD)/demo.mp4

test: all
	ctest --test-dir build -j $(JOBS) --output-on-failure

# A short, seeded run of every fuzzer. For a longer one: make fuzz FUZZ=-max_total_time=600
FUZZ ?= -seed=1 -runs=20000 -max_total_time=10

fuzz: configure
	cmake --build build -j $(JOBS) --target random_models
	@test -f build/fuzz/build.ninja || cmake -S . -B build/fuzz -G Ninja \
	  -DCMAKE_C_COMPILER=clang-16 -DCMAKE_CXX_COMPILER=clang++-16 \
	  -DOCELLI_FUZZ=ON -DOCELLI_TESTS=OFF -DOCELLI_TRAIN=OFF
	cmake --build build/fuzz -j $(JOBS) --target fuzzers
	scripts/fuzz.sh $(FUZZ)

build/venv/linters: bench/linters.txt
	python3 -m venv build/venv
	build/venv/bin/pip install --quiet -r $<
	touch $@

SOURCES = $(wildcard $(shell git ls-files --cached --others --exclude-standard '*.h' '*.c' '*.cc'))

lint: all build/venv/linters
	scripts/check_includes.sh
	scripts/check_core.sh build/boards/cortex-m4/libocelli.a build/boards/cortex-m55/libocelli.a
	build/venv/bin/ruff check bench
	build/venv/bin/ruff format --check bench
	build/venv/bin/mypy --config-file bench/pyproject.toml bench
	@clang-format-14 --dry-run --Werror $(SOURCES)
	cmake --build build -j $(JOBS) --target clang_tidy clang_tidy_firmware -- -k 0

format:
	@clang-format-14 -i $(SOURCES)

clean:
	rm -rf $(BUILD)
