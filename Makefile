# Every target sets up what it needs. Tools go into the user's cache, so that other clones reuse them.
export TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/graphloupe/tools
export PATH := $(TOOLS)/bin:$(PATH)
# With this shell, make leaves the search of PATH to it.
SHELL := /usr/bin/env bash
PORT ?= 8080
ARCHIVE = graphloupe-$(shell uname -s -m | tr "A-Z " "a-z-").tar.gz

.PHONY: run dist package wheel site check browser-test release-test python-test test lint setup setup-tests
.NOTPARALLEL:

run: setup
	trunk serve --release --port $(PORT)

dist: setup
	trunk build --release
	cargo build --release --features site

package: dist
	rm -rf target/package/graphloupe && mkdir -p target/package/graphloupe
	cp -R target/release/graphloupe README.md LICENSE docs target/package/graphloupe
	cp -R dist target/package/graphloupe/site
	tar -czf "$(ARCHIVE)" -C target/package graphloupe
	@echo "Made $(ARCHIVE)"

wheel: dist
	@scripts/setup.sh wheel
	rm -rf target/wheels
	GRAPHLOUPE_BINARY=target/release/graphloupe "$(TOOLS)/python/bin/pip" wheel --quiet --no-deps --wheel-dir target/wheels .
	@echo "Made" target/wheels/*.whl

# With the page's features for both programs, the library is compiled once.
site: setup
	trunk build --features page --dist target/site

# The quickest to fail come first.
test: check lint browser-test release-test python-test

check:
	@scripts/setup.sh check
	cargo test --quiet
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings

# ARGS goes to Playwright, as in `make browser-test ARGS="links -g gzip"`.
browser-test: setup-tests site
	@# This is the command line that `cargo test` builds. `cargo build` would compile the library once more.
	cargo test --no-run --test cli
	npx playwright test $(ARGS)

release-test: setup-tests package
	RELEASE=1 npx playwright test $(or $(ARGS),opening loading firefox package one_file)

python-test: setup-tests wheel
	rm -rf target/site-packages
	"$(TOOLS)/python/bin/pip" install --quiet --target target/site-packages target/wheels/*.whl
	PYTHONPATH="$(CURDIR)/target/site-packages" "$(TOOLS)/python/bin/pytest" --quiet -p no:cacheprovider python/tests

lint: setup-tests
	cargo fmt --check
	cargo clippy --all-targets --all-features -- -D warnings
	cargo clippy --target wasm32-unknown-unknown --all-features -- -D warnings
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	@# Nothing is linked here, so libFuzzer need not be compiled.
	CUSTOM_LIBFUZZER_PATH=absent/libfuzzer.a RUSTFLAGS="--cfg fuzzing" cargo clippy --manifest-path fuzz/Cargo.toml -- -D warnings
	npx biome ci --error-on-warnings
	npx tsc
	"$(TOOLS)/python/bin/ruff" format --check scripts python
	"$(TOOLS)/python/bin/ruff" check scripts python
	"$(TOOLS)/python/bin/mypy" --strict --ignore-missing-imports --no-site-packages scripts
	"$(TOOLS)/python/bin/mypy" --strict python/graphloupe

setup:
	@scripts/setup.sh build

setup-tests: setup
	@scripts/setup.sh test
