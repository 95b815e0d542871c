.PHONY: test-redis soak fuzz
.PHONY: demo build test test-examples lint bench endure

# Builds, starts a sidecar, compresses an agent's request, shows the saving by stage and retrieves an original.
demo: build
	examples/demo.sh target/release/wring

build:
	cargo build --release --locked

test:
	cargo test --locked

# Needs redis-server and openssl. WRING_TEST_REDIS=valkey-server tests Valkey instead.
test-redis:
	cargo test --locked --test it -- --ignored ::redis::

# Kills a sidecar under load 100 times, and then checks every marker and history.
soak:
	cargo test --locked --test it -- --ignored --nocapture crash::

# Needs cargo-fuzz and a C++ compiler.
FUZZ_SECONDS ?= 30
fuzz:
	fuzz/run.sh $(FUZZ_SECONDS)

test-examples:
	examples/check.sh

bench:
	cargo bench --locked --bench parts
	cargo bench --locked --bench load

# 200 conversations at a time, for ten minutes.
endure:
	cargo bench --locked --bench load -- endure

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
