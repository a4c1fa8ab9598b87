# Builds every package for a version tag, and attaches them to a draft release. It publishes to no registry.
name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # The oldest Linux runners, since a binary needs the glibc that it was built with.
          - { platform: linux-x86_64, runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { platform: linux-aarch64, runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { platform: darwin-arm64, runner: macos-latest, target: aarch64-apple-darwin }
          - { platform: darwin-x86_64, runner: macos-15-intel, target: x86_64-apple-darwin }
          - { platform: windows-x86_64, runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
      # Otherwise the Windows binary needs the Visual C++ runtime.
      CARGO_TARGET_X86_64_PC_WINDOWS_MSVC_RUSTFLAGS: -C target-feature=+crt-static
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable && rustup default stable && rustup target add wasm32-unknown-unknown "$TARGET"
      - run: cargo build --release --locked --target "$TARGET"
      - run: '"target/$TARGET/release/browser-mcp" --selfcheck --offline'
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.platform }}
          path: |
            target/${{ matrix.target }}/release/browser-mcp
            target/${{ matrix.target }}/release/browser-mcp.exe
          if-no-files-found: error

  pack:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v6
        with:
          path: binaries
      - run: |
          pairs=()
          for binary in binaries/*/*; do pairs+=("$(basename "$(dirname "$binary")")=$binary"); done
          python3 scripts/packaging/packages.py dist "${pairs[@]}"
          cd dist
          sha256sum browser* > SHA256SUMS
      - uses: actions/upload-artifact@v5
        with:
          name: packages
          path: dist
      - if: github.ref_type == 'tag'
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes-file CHANGELOG.md dist/*
        env:
          GH_TOKEN: ${{ github.token }}
