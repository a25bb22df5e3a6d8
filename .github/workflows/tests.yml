name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
          cache: pip
      # The commands of `make test`, which Windows does not have.
      - run: python -m pip install --requirement requirements.txt --editable .
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy
      - run: pytest --numprocesses auto
