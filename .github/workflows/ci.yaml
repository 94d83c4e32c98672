name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      matrix:
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: make lint
      - run: make test
      - run: make test-bounds

  oldest-dependencies:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make test-oldest

  docs:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make docs

  reproduce:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: |
          make run ARGS="--config 'data={on_unreachable: fail}'"
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: results/report.html
      - run: |
          make tables ARGS="--config 'data={on_unreachable: fail}' 'overrides={tables: {data: [credit_data]}}'"
      # These skip, or use a stand-in, without the peers and the table that the last step fetched.
      - run: make test ARGS="tests/baselines/test_tables.py tests/docs/test_walk_throughs.py"

  deploy:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && sudo apt-get install -y slurmctld slurmd slurm-client munge
      - run: make setup
      # The runner's own conda would stop to ask about the terms of the `defaults` channel.
      - uses: conda-incubator/setup-miniconda@v3
        with:
          miniforge-version: latest
          conda-remove-defaults: "true"
      # The test cluster's daemons need root.
      - run: sudo env "PATH=$CONDA/condabin:$PATH" make test-deploy
