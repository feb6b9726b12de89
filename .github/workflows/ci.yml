name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    # The checks install packages of Debian 12. Ubuntu lacks cbindgen-web, and its Chromium is a snap.
    container: rust:1.95.0-bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476 # v3.0.0
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 20
      - run: rustup target add thumbv7em-none-eabihf
      - uses: actions/cache@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: |
            /usr/local/cargo/registry
            ~/.cache/petrel
            target
          key: checks-${{ hashFiles('**/Cargo.lock', '.ci/tools', '.ci/cross', '.github/workflows/ci.yml') }}
      - run: .ci/run
