name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: make lint
      - run: .venv/bin/growmos verify

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # The fixtures are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --editable '.[dev]'
      - run: python -m pytest -q -n auto

  # What a user does on the first day, with no compiler. Python 3.15 has no ONNX Runtime, and so works by words.
  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest, windows-11-arm]
        python: ["3.12", "3.15"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install --only-binary ':all:' .
      - name: Try it in a new repository
        working-directory: ${{ runner.temp }}
        run: |
          git init -b main shop
          cd shop
          git config user.name Tester
          git config user.email tester@example.com
          echo 'RATE = 0.2' > tax.py
          growmos init --agent none
          growmos record tax "The rate is fixed by law" --files tax.py
          git add -A
          git commit -m "Add the tax rate"
          growmos ask "Why is the rate fixed?" | grep "fixed by law"
          growmos review main
          growmos verify
