# The everyday commands. CMakeLists.txt describes the build itself.
#   make                      build build/thimble
#   make check [TESTS=PATH]   run the file and unit tests, or only those named
# BUILD_TYPE (Release, Develop or Sanitize) takes effect when a build folder is first made.

BUILD ?= build
BUILD_TYPE ?= Release
TESTS ?= tests

MAKEFLAGS += --no-print-directory
GENERATOR = $(if $(shell command -v ninja),Ninja,Unix Makefiles)
COMPILE = cmake --build $(BUILD) -j$(shell nproc)
UNITS = $(if $(filter tests tests/ tests/unit tests/unit/,$(TESTS)),units) \
        $(patsubst tests/unit/%.c,unit_%,$(filter tests/unit/%.c,$(TESTS)))

.PHONY: all check bench clean

all: $(BUILD)/cmake_install.cmake
	@$(COMPILE)

$(BUILD)/cmake_install.cmake:
	cmake -S . -B $(BUILD) -G "$(GENERATOR)" -DCMAKE_BUILD_TYPE=$(BUILD_TYPE)

check: all
	@$(if $(strip $(UNITS)),$(COMPILE) --target $(UNITS))
	THIMBLE_BUILD=$(abspath $(BUILD)) lit-22 --succinct --verbose $(TESTS)

bench: all
	python3 -m bench

clean:
	rm -rf $(BUILD)
