name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.15"] # the oldest and the newest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    env:
      PIP_ONLY_BINARY: ":all:" # users have no compiler
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install OpenMP for XGBoost and LightGBM
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Run the tests as the README does, and the slow ones too
        run: python start.py test --all
      - name: Install and run the outside plugin
        if: matrix.python == '3.11' # CatBoost has no wheel for the newest Python
        env:
          VENV_PYTHON: .venv/${{ runner.os == 'Windows' && 'Scripts' || 'bin' }}/python
        run: |
          $VENV_PYTHON -m pip install -c constraints.txt ./plugins/frpbench-boosting
          $VENV_PYTHON -m pytest plugins/frpbench-boosting
          python start.py run --models 'lightgbm*,catboost*' --repeats 1 --trials 2

  # The jobs above skip what needs a browser, LaTeX, LibreOffice, an extra or a download. Here a skipped test fails.
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    env:
      FRPBENCH_NO_SKIPS: "1"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install LaTeX and LibreOffice; the runner has Chromium
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends texlive-latex-base texlive-latex-recommended \
            libreoffice-calc libreoffice-writer libreoffice-math
          chromium --version
      - run: python -m pip install -c constraints.txt -e ".[dev]"
      - run: ruff check . && ruff format --check . && mypy && lint-imports
      - name: Download the datasets, which the tests never do
        run: |
          FRPBENCH_CACHE=$RUNNER_TEMP/downloads python - <<'END'
          from frpbench.registry.discovery import discover

          for dataset in discover().datasets.values():
              dataset.path()
          END
          echo "FRPBENCH_DATA=$RUNNER_TEMP/downloads/data" >> "$GITHUB_ENV"
      - run: python -m pytest -n auto
      - run: python -m pip install -c constraints.txt ./plugins/frpbench-*/
      - run: frpbench leaderboard verify --rerun linear,ridge
