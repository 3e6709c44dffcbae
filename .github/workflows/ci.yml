name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make demo
      - run: make test

  # With transformers installed, the tests also check that the recorded ids are what it gives.
  transformers:
    runs-on: ubuntu-24.04
    env:
      SPFAST_ENVS: ${{ github.workspace }}/.venvs
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: for name in slow auto4 auto457 auto5; do .ci/install python "$name"; done
      - run: make test ARGS='tests/python/test_expected_ids.py tests/python/test_families.py'

  # On Debian 12, since other versions of clang-format and clang-tidy judge differently.
  checks:
    strategy:
      fail-fast: false
      matrix:
        command: [make lint, .ci/run asan, .ci/run tsan, .ci/run fuzz]
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git make python3
      - uses: actions/checkout@v4
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE" # the linter asks git for the files
      - run: ${{ matrix.command }}
      - if: failure() && matrix.command == '.ci/run fuzz'
        uses: actions/upload-artifact@v4
        with:
          name: fuzz-findings
          path: build-fuzz/findings

  windows:
    runs-on: windows-2022
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=gcc -DSPFAST_DEPENDENCIES=source
      - run: cmake --build build
      - run: ctest --test-dir build --output-on-failure --no-tests=error

  # `pip install .` takes Visual C++ unless it is told otherwise.
  visual-studio:
    strategy:
      fail-fast: false
      matrix:
        toolset: [v143, ClangCL]
    runs-on: windows-2022
    env:
      CMAKE_GENERATOR: Visual Studio 17 2022
      CMAKE_GENERATOR_TOOLSET: ${{ matrix.toolset }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install . -r tests/requirements/test.txt
      - run: python -m pytest tests/python/test_exact.py tests/python/test_expected_ids.py -k "not fresh"

  ios:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v4
      - run: cmake -S . -B build -G Xcode -DCMAKE_SYSTEM_NAME=iOS -DCMAKE_OSX_ARCHITECTURES=arm64
      - run: cmake --build build --config Release --target spfast_static

  wheels:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: pipx run cibuildwheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.os }}
          path: wheelhouse/*.whl
