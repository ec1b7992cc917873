.PHONY: all
all: build/build.ninja
	@cmake --build build -j2

build/build.ninja:
	cmake -S . -B build -G Ninja
