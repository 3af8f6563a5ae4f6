# A tag such as v0.1.0 makes a draft release. Only the last job may write, and it runs none of the code.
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
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    container:
      # The oldest system that the packages are for, as they need at least the builder's libraries.
      image: rust:1.95-bookworm
      # The check installs the .deb in namespaces of its own.
      options: --privileged --init
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        run: |
          version=$(cargo pkgid --package keelyard | sed 's/.*[#@]//')
          if [ "$GITHUB_REF_NAME" != "v$version" ]; then
            echo "The tag is $GITHUB_REF_NAME, but Cargo.toml has the version $version." >&2
            exit 1
          fi
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: cargo --locked xtask package --check
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: target/release/packages/*
          if-no-files-found: error

  macos-and-windows:
    strategy:
      fail-fast: false
      matrix:
        system: [macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    env:
      RUSTUP_TOOLCHAIN: "1.95"
      # Windows runners have no NASM.
      AWS_LC_SYS_PREBUILT_NASM: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - run: cargo --locked xtask package
      - run: target/release/keelyard --version
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: target/release/packages/*
          if-no-files-found: error

  draft:
    needs: [linux, macos-and-windows]
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release, with checksums
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
        run: |
          sha256sum -- *.deb *.rpm *.dmg *.exe >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes \
            --title "Keelyard ${GITHUB_REF_NAME#v}" -- *.deb *.rpm *.dmg *.exe SHA256SUMS
