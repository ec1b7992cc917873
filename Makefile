# The everyday commands. CMakeLists.txt describes the build itself.
#   make                      build build/thimble
#   make demo                 compile an example, and show its assembly and size
#   make test                 install the test tools, and run all tests and a part of each campaign
#   make check [TESTS=PATH]   run the file and unit tests, or only those named
#   make soak [MINUTES=N]     hunt for miscompiles with random programs
#   make coverage             measure which lines of src/ the tests run
#   make prove                prove new and changed rules with Z3, and record them
#   make fuzz [MINUTES=N]     run each libFuzzer target for that long
#   make bench                measure Thimble beside clang and GCC
#   make lint, make format    check the sources' style; fix their layout
#   make install, package     install under PREFIX; make a .deb in the build folder
# BUILD_TYPE (Release, Develop or Sanitize) takes effect when a build folder is first made.

BUILD ?= build
BUILD_TYPE ?= Release
TESTS ?= tests
MINUTES ?= 30
PREFIX ?= /usr/local

CROSS_PACKAGES = python3 clang-22 llvm-22 lld-22 gcc-arm-none-eabi libnewlib-arm-none-eabi gcc-arm-linux-gnueabihf \
                 libc6-dev-armhf-cross qemu-user xz-utils
CORPUS_PACKAGES = binutils-source duktape-dev libstb-dev libxxhash-dev newlib-source fonts-dejavu-core time \
                  ubertooth-firmware-source
TEST_PACKAGES = ninja-build libcmocka-dev llvm-22-tools clang-14 picolibc-arm-none-eabi g++-arm-linux-gnueabihf \
                qemu-system-arm gcc-12-source csmith libcsmith-dev googletest gdb-multiarch z3 ccache distcc \
                pkgconf chromium git man-db
LINT_PACKAGES = clang-format-14 clang-tidy-14 black flake8 mypy

MAKEFLAGS += --no-print-directory
export THIMBLE_BUILD = $(abspath $(BUILD))

GENERATOR = $(if $(shell command -v ninja),Ninja,Unix Makefiles)
COMPILE = cmake --build $(BUILD) -j$(shell nproc)
PROVE = python3 -m prove --fire $(BUILD)/fire_rules
LIT = lit-22 --succinct --verbose --no-progress-bar
SANITIZED = BUILD=$(BUILD)/sanitize BUILD_TYPE=Sanitize
COUNTED = BUILD=$(BUILD)/coverage BUILD_TYPE=Coverage
SANITIZED_TESTS = $(addprefix tests/,unit/ llvm/ opt/ legalize/ cli/ install/)
TEST_TARGETS = $(if $(filter tests tests/ tests/unit tests/unit/,$(TESTS)),units) \
        $(patsubst tests/unit/%.c,unit_%,$(filter tests/unit/%.c,$(TESTS))) \
        $(if $(filter tests tests/ tests/install%,$(TESTS)),libthimble)
# The build's own flags include some that only GCC knows.
TIDY_FLAGS = -std=gnu17 -w -fno-caret-diagnostics -D_GNU_SOURCE -DTHIMBLE_VERSION=\"\" -Isrc -Iinclude -I$(BUILD)/generated
C_FILES = $(shell find $(wildcard src gen include bench testbed examples tests/unit) -name '*.[ch]')
PYTHON_FILES = $(shell find $(wildcard scripts gen bench testbed prove) -name '*.py')

.PHONY: all fuzz build-tools demo test campaigns coverage check prove soak bench lint format install package clean

all: $(BUILD)/cmake_install.cmake
	@$(COMPILE)

$(BUILD)/cmake_install.cmake:
	cmake -S . -B $(BUILD) -G "$(GENERATOR)" -DCMAKE_BUILD_TYPE=$(BUILD_TYPE)

build-tools:
	@command -v cc >/dev/null && command -v cmake >/dev/null || scripts/install-packages gcc libc6-dev cmake

demo: build-tools
	@$(MAKE) all
	$(BUILD)/thimble -Oz -S examples/checksum.ll -o -
	$(BUILD)/thimble -Oz -c examples/checksum.ll -o $(BUILD)/checksum.o
	size $(BUILD)/checksum.o

# The packages arrive while Thimble builds, once as it is shipped and once under ASan and UBSan.
test: build-tools
	@{ scripts/install-packages $(CROSS_PACKAGES) binutils-source $(TEST_PACKAGES) && scripts/install-front-ends; } & \
	    $(MAKE) all && $(MAKE) all $(SANITIZED); status=$$?; wait $$! && exit $$status
	@$(MAKE) check $(SANITIZED) TESTS="$(SANITIZED_TESTS)"
	@$(MAKE) check TESTS="$(filter-out $(SANITIZED_TESTS),$(wildcard tests/*/))"
	@$(COMPILE) --target fire_rules
	$(PROVE)
	@$(MAKE) campaigns

campaigns: all
	python3 -m testbed torture -t m0,m4,a9,a9t -O0,2,z --sample 500
	python3 -m testbed torture -t m23,r5,arm9,arm11,a53 -O2,z --sample 40
	python3 -m testbed csmith -t m0,m4,a9 --count 8
	python3 -m testbed ir -t m0,m4,a9 --count 15
	python3 -m testbed abi -t m0,m4,a9 --count 2
	python3 -m testbed vectors 3 -t m4,a9
	python3 -m testbed neon 0
	python3 -m testbed loops -t m4,a9 --count 4
	python3 -m testbed jumps -t m0,m4,a9 --count 4

# The counts go beside the objects, and the report with each file's lines to index.html there. The tests of
# installation build and link other copies, which count nothing.
coverage: build-tools
	@scripts/install-packages $(CROSS_PACKAGES) binutils-source $(TEST_PACKAGES) gcovr
	@$(MAKE) all $(COUNTED)
	@find $(BUILD)/coverage -name '*.gcda' -delete
	@$(MAKE) check campaigns $(COUNTED) TESTS="$(filter-out tests/install/,$(wildcard tests/*/))"
	gcovr --filter src/ --print-summary --fail-under-line 90 --html-details $(BUILD)/coverage/index.html $(BUILD)/coverage

check: all
	@$(if $(strip $(TEST_TARGETS)),$(COMPILE) --target $(TEST_TARGETS))
	$(LIT) $(TESTS)

bench: build-tools
	@scripts/install-packages $(CROSS_PACKAGES) $(CORPUS_PACKAGES)
	@$(MAKE) all
	python3 -m bench

prove: all
	@scripts/install-packages python3 z3
	@$(COMPILE) --target fire_rules
	$(PROVE) --update

soak: all
	@scripts/install-packages $(CROSS_PACKAGES) $(CORPUS_PACKAGES) csmith libcsmith-dev
	python3 -m testbed soak --minutes $(MINUTES)

fuzz: all
	@scripts/install-packages clang-14 libclang-rt-14-dev
	@CC=clang-14 $(MAKE) all BUILD=$(BUILD)/fuzz BUILD_TYPE=Fuzz
	python3 -m testbed fuzz --minutes $(MINUTES)

lint: all
	@scripts/install-packages $(LINT_PACKAGES)
	python3 scripts/check_includes.py src
	@clang-format-14 --dry-run --Werror $(C_FILES)
	@black --check --quiet --diff --line-length 120 $(PYTHON_FILES) $(shell find tests -name '*.py')
	flake8
	@mypy $(PYTHON_FILES)
	@find src gen -name '*.c' | xargs -P$(shell nproc) -n8 sh -c 'clang-tidy-14 --quiet "$$@" -- $(TIDY_FLAGS)' --

format:
	@clang-format-14 -i $(C_FILES)
	@black --quiet --line-length 120 $(PYTHON_FILES) $(shell find tests -name '*.py')

install: all
	@$(COMPILE) --target libthimble
	cmake --install $(BUILD) --strip --prefix $(PREFIX)

package: all
	@$(COMPILE) --target libthimble
	cd $(BUILD) && cpack

clean:
	rm -rf $(BUILD)
