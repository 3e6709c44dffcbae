# Each target installs what it needs first. CMake does the building.
export SPFAST_ENVS ?= $(CURDIR)/.venvs
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)
export CTEST_PARALLEL_LEVEL ?= $(CMAKE_BUILD_PARALLEL_LEVEL)
LIBRARY := $(CURDIR)/build/libspfast.$(if $(filter Darwin,$(shell uname)),dylib,so)
IN_TREE := SPFAST_LIBRARY="$(LIBRARY)" SPFAST_CLI="$(CURDIR)/build/spfast" PYTHONPATH="$(CURDIR)/src/python"
PROTO_OUT ?= proto

.PHONY: build amalgamation demo test expected bench lint format proto wheel clean

build:
	@.ci/install build
	cmake -S . -B build
	cmake --build build

demo:
	@.ci/install build
	@echo 'Building build/spfast'
	@cmake -S . -B build >/dev/null
	@cmake --build build --target spfast_cli >/dev/null
	build/spfast convert fixtures/bpe_bytes.model -o build/tokenizer.json --force
	build/spfast encode fixtures/bpe_bytes.model --text 'Hello world' --format pieces

# ARGS go to pytest, as in ARGS='-k decode'.
test: build
	@.ci/install python test
	ctest --test-dir build --output-on-failure --no-tests=error
	$(IN_TREE) "$(SPFAST_ENVS)/test/bin/python" -m pytest -n auto --dist worksteal $(ARGS)

# Records the oracles' ids in fixtures/expected again.
expected:
	@.ci/install python test && .ci/install python slow
	"$(SPFAST_ENVS)/test/bin/python" tests/python/expected_ids.py

bench: build
	$(IN_TREE) tests/bench/run $(ARGS)

# FILES narrows both to some files or folders.
lint:
	@.ci/install build && .ci/install apt clang-format clang-tidy && .ci/install python tools
	.ci/lint $(FILES)

format:
	@.ci/install apt clang-format && .ci/install python tools
	.ci/lint --fix $(FILES)

proto:
	@.ci/install apt protobuf-c-compiler
	protoc-c --proto_path=proto --c_out="$(PROTO_OUT)" model.proto

# The core as spfast.c and spfast.h in build/amalgamation. protobuf-c's source comes from PROTOBUF_C if that is
# set, else on Debian and Ubuntu from their source package, else from its repository.
ifneq ($(shell command -v apt-get),)
PROTOBUF_C ?= $(SPFAST_ENVS)/sources/protobuf_c
endif
amalgamation:
	@.ci/install build
	@test -z "$(PROTOBUF_C)" || test -d "$(PROTOBUF_C)" || .ci/install sources
	@cmake -S . -B build/core --log-level=WARNING -DSPFAST_CORE=ON -DSPFAST_DEPENDENCIES=source \
	  -DFETCHCONTENT_SOURCE_DIR_SPFAST_PROTOBUF_C="$(PROTOBUF_C)" >/dev/null
	@cmake --build build/core --target amalgamation >/dev/null
	@ls build/amalgamation/spfast.[ch]

# A wheel in dist/ with the three dependencies inside.
wheel:
	@.ci/install build && .ci/install python tools
	"$(SPFAST_ENVS)/tools/bin/python" -m build -Ccmake.define.SPFAST_DEPENDENCIES=source $(ARGS)

clean:
	rm -rf build build-* dist
