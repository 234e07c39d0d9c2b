#!/usr/bin/env bash
# Installs what is missing into $TOOLS, which the Makefile names and puts on PATH.
# Usage: setup.sh build | wheel | check | test
set -euo pipefail

# The newest that builds with our oldest Rust.
TRUNK=0.21.14

has() { command -v "$1" >/dev/null; }
fail() { echo "error: $1" >&2; exit 1; }
from_conda_forge() { micromamba create --yes --quiet --channel conda-forge --prefix "$@"; }
has_wasm_target() { has rustc && [ -d "$(rustc --print target-libdir --target wasm32-unknown-unknown)" ]; }

# Where rustup cannot download, conda-forge has a whole toolchain.
rust() {
  has_wasm_target && return
  has rustup && rustup target add wasm32-unknown-unknown && return
  has micromamba || fail "Rust with the wasm32-unknown-unknown target is needed: install rustup first"
  echo "rustup cannot add the wasm target here, so Rust comes from conda-forge."
  from_conda_forge "$TOOLS" rust=1.96 rust-std-wasm32-unknown-unknown=1.96
  hash -r
}

# These run for a few seconds a build, so compiling them quickly matters more than their speed.
install_crate() { CARGO_PROFILE_RELEASE_OPT_LEVEL=1 CARGO_PROFILE_RELEASE_LTO=off cargo install --root "$TOOLS" "$@"; }

bundlers() {
  if ! has trunk && has micromamba && from_conda_forge "$TOOLS/trunk" "trunk=$TRUNK"; then
    mkdir -p "$TOOLS/bin" && ln -sf ../trunk/bin/trunk "$TOOLS/bin/trunk"
  fi
  has trunk || install_crate --locked --version "$TRUNK" trunk
  local wanted
  wanted=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | cut -d'"' -f2 | tail -n1)
  if ! has wasm-bindgen || [ "$(wasm-bindgen --version | cut -d' ' -f2)" != "$wanted" ]; then
    install_crate --force --version "$wanted" --bin wasm-bindgen wasm-bindgen-cli
  fi
}

# Compares versions and not file times, which a checkout changes.
has_node_packages() {
  node -e 'const installed = require("./node_modules/.package-lock.json").packages;
    const isMissing = ([path, { version, optional }]) => path && !optional && installed[path]?.version !== version;
    process.exit(Number(Object.entries(require("./package-lock.json").packages).some(isMissing)));' 2>/dev/null
}

node_packages() {
  has npm || fail "Node.js 20 or later is needed, to bundle the editor"
  has_node_packages || npm ci --no-audit --no-fund --ignore-scripts
}

rust_linters() {
  cargo clippy --version >/dev/null 2>&1 && cargo fmt --version >/dev/null 2>&1 || rustup component add clippy rustfmt
}

python_environment() { [ -x "$TOOLS/python/bin/pip" ] || python3 -m venv "$TOOLS/python"; }

python_tools() {
  [ -x "$TOOLS/python/bin/pytest" ] && return
  python_environment
  "$TOOLS/python/bin/pip" install --quiet 'ruff==0.17.*' 'mypy==2.5.*' 'pytest>=8' 'jax>=0.6'
}

can_use_apt() { [ "$(id -u)" = 0 ] && has apt-get; }
from_apt() { apt-get update -qq && apt-get install -y -qq "$1"; }

chromium_browser() {
  [ -n "${CHROMIUM:-}" ] || has chromium && return
  if can_use_apt; then from_apt chromium; else npx playwright install chromium; fi
}

firefox_browser() {
  [ -n "${FIREFOX:-}" ] || has firefox-esr || has firefox && return
  if can_use_apt; then from_apt firefox-esr; else echo "Firefox is not installed, so its one test is skipped."; fi
}

case "$1" in
  # Trunk runs offline, so the crates must be here first.
  build) rust; cargo fetch --locked --quiet; bundlers; node_packages ;;
  wheel) python_environment ;;
  check) rust_linters ;;
  test) rust_linters; python_tools; chromium_browser; firefox_browser ;;
esac
