# GitHub switches off a whole file that has a schedule after 60 quiet days, so this one stands alone.
name: Advisories

on:
  push:
    branches: [main]
  pull_request:
  # An advisory can appear while the code stands still.
  schedule:
    - cron: "17 5 * * 1"

permissions:
  contents: read

jobs:
  advisories:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: cargo install --locked cargo-audit
      - name: Check every lock file against RustSec
        shell: bash
        run: git ls-files '*Cargo.lock' | xargs -n 1 cargo audit --file
