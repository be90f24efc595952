name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        # macos-15 runs on Apple Silicon.
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v6
      - name: Keep the small test model between runs
        uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface
          key: models-${{ matrix.os }}
      - run: uv sync --locked
      - name: Lint and check types
        if: runner.os == 'Linux'
        run: |
          uv run ruff check
          uv run ruff format --check
          uv run mypy
          uv run lint-imports
      - run: uv run pytest
      - run: uv run pytest -m slow
