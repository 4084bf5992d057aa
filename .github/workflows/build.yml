name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # A bundle runs only on systems at least as new as the one that built it.
          - os: ubuntu-24.04
            program: dist/mlstudio/mlstudio
          - os: windows-2022
            program: dist/mlstudio/mlstudio.exe
          - os: macos-15
            program: dist/ML Studio.app/Contents/MacOS/mlstudio
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Check, test, build and drive the bundle
        if: runner.os == 'Linux'
        run: .ci/run
      - name: Build
        if: runner.os != 'Linux'
        run: python packaging/launch.py bundle
      - name: Cross-validate and fold with the bundle
        env:
          PROGRAM: ${{ matrix.program }}
        run: >-
          "$PROGRAM" evaluate resources/examples/simulated_hairpins.fa
          --negatives resources/examples/simulated_pseudo_hairpins.fa
      - uses: actions/upload-artifact@v4
        with:
          name: mlstudio-${{ runner.os }}
          path: dist/mlstudio-*
          compression-level: 0
          if-no-files-found: error
      - name: Test
        if: runner.os != 'Linux'
        run: python packaging/launch.py test
