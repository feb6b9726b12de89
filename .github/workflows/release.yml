# Builds for Linux on x86-64 and Arm, macOS on Arm, and Windows on x86-64; signs; and drafts a release.
# It needs an environment named `release`, with the secrets SIGNING_KEY and PETREL_PASSPHRASE of a CI
# key (docs/ci.md), and its public key in the variable PUBLIC_KEY.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # No cache is used, so that nothing from another run gets into a release.
  build:
    strategy:
      matrix:
        include:
          # Debian 12 keeps the wheel and the PKCS#11 signer to glibc 2.34.
          - { os: ubuntu-24.04, container: "rust:1.95.0-bookworm", parts: archive wheel npm }
          - { os: ubuntu-24.04-arm, container: "rust:1.95.0-bookworm", parts: archive wheel }
          - { os: macos-15, parts: archive wheel }
          - { os: windows-2025, parts: archive wheel }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        if: runner.os != 'Linux'
        with:
          python-version: "3.12"
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        if: contains(matrix.parts, 'npm')
        with:
          node-version: 20
      - name: Install pip
        if: runner.os == 'Linux'
        run: |
          apt-get update -qq && apt-get install -y -qq python3-venv
          python3 -m venv /opt/python && echo /opt/python/bin >>"$GITHUB_PATH"
      - name: Install Rust and maturin
        run: |
          rustup toolchain install 1.95.0 --profile minimal --no-self-update -t wasm32-unknown-unknown
          rustup default 1.95.0
          pip install 'maturin>=1.9.4,<2'
      - run: python .ci/release.py build dist --only ${{ matrix.parts }}
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: ${{ matrix.os }}
          path: dist
          if-no-files-found: error

  sign:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    environment: release
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          path: dist
          merge-multiple: true
      - name: Sign
        env:
          SIGNING_KEY: ${{ secrets.SIGNING_KEY }}
          PETREL_PASSPHRASE: ${{ secrets.PETREL_PASSPHRASE }}
          PUBLIC_KEY: ${{ vars.PUBLIC_KEY }}
        run: |
          printenv PUBLIC_KEY >release.pub
          printenv SIGNING_KEY | python3 .ci/release.py sign dist -k - -p release.pub --tag "$GITHUB_REF_NAME"
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
