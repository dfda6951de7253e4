name: CI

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
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 25
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade test builds the last release from the history.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The runner's own mysqld is confined by AppArmor to the system's data folder.
      - uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: servers
          condarc: 'channels: [conda-forge]'
          create-args: mysql-server=8.4 redis-server k6
          cache-environment: true
      - name: Put Redis, MySQL and k6 on PATH
        run: echo "$MAMBA_ROOT_PREFIX/envs/servers/bin" >> "$GITHUB_PATH"
      - run: bash .ci/run
