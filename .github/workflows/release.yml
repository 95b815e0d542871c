# A tag such as v0.2.0 builds and checks a wheel and a tarball for each platform, and attaches them to a draft release.
# Run by hand, it only builds and checks them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    name: ${{ matrix.platform }}
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        include:
          - { platform: linux-x86_64, runner: ubuntu-24.04, flags: --zig --compatibility manylinux2014 }
          - { platform: linux-aarch64, runner: ubuntu-24.04-arm, flags: --zig --compatibility manylinux2014 }
          - { platform: macos-x86_64, runner: macos-15-intel, flags: "" }
          - { platform: macos-aarch64, runner: macos-15, flags: "" }
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Check that the tag is the crate's version
        if: github.ref_type == 'tag'
        run: grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: make test
      - run: make test-dist
        env:
          MATURIN_FLAGS: ${{ matrix.flags }}
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: target/dist/*
          if-no-files-found: error

  draft:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum tokenwring-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." tokenwring-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
