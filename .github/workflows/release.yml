name: Build wheels and archives

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  GRAPHLOUPE_ADDRESS: ${{ vars.GRAPHLOUPE_ADDRESS }}

jobs:
  # The page is the same everywhere, so it is built once.
  page:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable && make dist
      - uses: actions/upload-artifact@v4
        with:
          name: page
          path: dist

  program:
    needs: page
    strategy:
      matrix:
        include:
          # With musl the program is static, and so runs under any glibc.
          - { runner: ubuntu-latest, target: x86_64-unknown-linux-musl, platform: manylinux2014_x86_64 }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, platform: manylinux2014_aarch64 }
          - { runner: macos-latest, target: aarch64-apple-darwin, platform: macosx_11_0_arm64 }
          - { runner: macos-latest, target: x86_64-apple-darwin, platform: macosx_10_12_x86_64 }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc, platform: win_amd64, extension: .exe }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      GRAPHLOUPE_PLATFORM: ${{ matrix.platform }}
      GRAPHLOUPE_BINARY: target/${{ matrix.target }}/release/graphloupe${{ matrix.extension }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/download-artifact@v4
        with:
          name: page
          path: dist
      - run: |
          rustup update stable
          rustup target add "$TARGET"
          cargo build --locked --release --features site --target "$TARGET"
          python -m pip wheel --no-deps --wheel-dir out .
          mkdir graphloupe
          cp -R "$GRAPHLOUPE_BINARY" README.md LICENSE docs graphloupe
          cp -R dist graphloupe/site
          tar -czf "out/graphloupe-$TARGET.tar.gz" graphloupe
      - uses: actions/upload-artifact@v4
        with:
          name: program-${{ matrix.target }}
          path: out

  release:
    if: github.ref_type == 'tag'
    needs: program
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: program-*
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*
        env:
          GH_TOKEN: ${{ github.token }}
