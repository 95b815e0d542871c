.PHONY: demo build test lint

# Builds, starts a sidecar, compresses an agent's request, shows the saving by stage and retrieves an original.
demo: build
	examples/demo.sh target/release/wring

build:
	cargo build --release --locked

test:
	cargo test --locked

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
