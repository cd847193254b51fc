name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.14"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install LibreOffice Calc
        run: sudo apt-get update -qq && sudo apt-get install -y -qq --no-install-recommends libreoffice-calc
      - name: Install actionlint
        run: |
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >> "$GITHUB_PATH"
      - run: python scripts/dev.py lint
      - run: python scripts/dev.py validate --keys 3 --variants 1
      - run: python scripts/dev.py test
      - run: python scripts/dev.py test-slow
      - name: Test what needs root
        run: sudo .venv/bin/python scripts/dev.py test-slow tests/platforms/test_gradescope.py

  # What students do on their own machines. Grading a class is tested on Linux.
  student:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: python scripts/dev.py try
      - run: python scripts/dev.py test-slow tests/packaging
      - run: >-
          python scripts/dev.py test tests/packaging tests/authoring/test_start.py
          tests/engine/test_compare.py tests/engine/test_rubrics.py tests/intake/test_answers.py
          tests/intake/test_program.py tests/intake/test_tables.py tests/platforms/test_formats.py

  action:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: grade
        uses: ./
        with:
          path: reference/hw01
      - run: test "$SCORE" = 100
        env:
          SCORE: ${{ steps.grade.outputs.score }}
