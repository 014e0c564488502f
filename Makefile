# `make demo` and `make test` install what they need on Debian or Ubuntu, and say so.

BUILD := $(abspath $(or $(CARGO_TARGET_DIR),target))
RELEASE := $(BUILD)/release/pngine
DEBUG := $(BUILD)/debug/pngine
NEOVIM := $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/pngine/neovim/bin
SETUP := sh scripts/setup.sh
# With the examples, dependencies get the same features as under `cargo test`, so the library is compiled only once.
BUILD_DEBUG := cargo build --locked --bins --examples

.PHONY: demo test firefox playground playground-test lint cross editors vsix bless bench fuzz

demo:
	@$(SETUP) compiler
	cargo build --release --locked
	@$(SETUP) adapter $(RELEASE)
	@sh scripts/demo.sh $(RELEASE) $(BUILD)

test:
	@$(SETUP) compiler tests
	$(BUILD_DEBUG)
	@$(SETUP) adapter $(DEBUG)
	cargo test --locked
	cd web && PNGINE=$(DEBUG) npm test

# The browser player's tests again, in Firefox.
firefox:
	@$(SETUP) compiler web firefox
	$(BUILD_DEBUG)
	@$(SETUP) adapter $(DEBUG)
	cd web && ENGINE=firefox PNGINE=$(DEBUG) npm test

# The playground, as a static site. The command packs its examples and draws their thumbnails.
SITE := $(BUILD)/playground/site
COMPILER := $(BUILD)/wasm32-unknown-unknown/playground/pngine_playground.wasm
playground:
	@$(SETUP) compiler playground
	$(BUILD_DEBUG)
	@$(SETUP) adapter $(DEBUG)
	sh scripts/cargo-for.sh wasm32-unknown-unknown build --locked -p pngine-playground --profile playground
	cd playground && npm run --silent build -- $(DEBUG) $(COMPILER) $(SITE)

playground-test: playground
	@$(SETUP) tests
	cd playground && npm run lint && SITE=$(SITE) PNGINE=$(DEBUG) PNGINE_WASM=$(COMPILER) npm test

lint:
	@$(SETUP) compiler web
	cargo fmt --all --check
	cargo fmt --check --manifest-path fuzz/Cargo.toml
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked -p pngine --no-default-features --lib --examples -- -D warnings
	cargo clippy --locked -p pngine --no-default-features --features sound --lib -- -D warnings
	cargo clippy --locked -p pngine-playground -- -D warnings
	cargo clippy --locked --manifest-path fuzz/Cargo.toml --target-dir $(BUILD) -- -D warnings
	cd web && npm run lint

# Type-checks the code for the systems that the tests do not run on. The C in libdeflate and libwebp needs each
# system's own headers, and a check links nothing. So their build scripts get a compiler and an archiver that do nothing.
CROSS := --locked --target-dir $(BUILD)/cross
cross:
	@$(SETUP) compiler
	sh scripts/cargo-for.sh wasm32-unknown-unknown check $(CROSS) -p pngine --lib --no-default-features --features compiler
	for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do \
	    TARGET_CC=true TARGET_AR="$(CURDIR)/scripts/empty-archive.sh" \
	        sh scripts/cargo-for.sh $$target check $(CROSS) || exit; \
	done

# Drives the language server with Neovim, and checks and packages the VS Code extension.
editors: vsix
	@$(SETUP) compiler neovim
	$(BUILD_DEBUG)
	PATH="$(dir $(DEBUG)):$(NEOVIM):$$PATH" nvim --clean -l editors/neovim/test.lua
	cd editors/vscode && npm run lint && npm test

vsix:
	@$(SETUP) vscode
	mkdir -p $(BUILD)
	cd editors/vscode && npm run package -- --out $(BUILD)/pngine.vsix

# Rewrites every generated file: expected messages, the tables of the format and the manual, and the browser player.
# All of the library's own tests run, so that none that writes a file can be left out.
bless:
	@$(SETUP) compiler web
	BLESS=1 cargo test --locked --lib
	BLESS=1 cargo test --locked --test suite -- errors::
	BLESS=1 cargo test --locked --test translate -- snapshot
	cd web && npm run build

# The `wide` benchmark leaves its pieces here for the browser's and the playground's.
bench: export PIECES := $(BUILD)/pieces
bench: playground
	@$(SETUP) tests
	cargo build --release --locked
	cargo bench --locked --bench '*'
	cd web && PNGINE=$(RELEASE) npm run bench
	cd playground && SITE=$(SITE) PNGINE=$(RELEASE) PNGINE_WASM=$(COMPILER) npm run bench

SECONDS ?= 600
fuzz:
	@$(SETUP) compiler fuzzer tests
	sh scripts/fuzz.sh $(SECONDS)
	FUZZ_SECONDS=$(SECONDS) cargo test --locked --test suite -- parity::generated promises::generated --nocapture
