.PHONY: test-redis test-monitoring soak fuzz e2e e2e-lint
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

# Runs the dashboard's and the alerts' queries on a real Prometheus. Needs `prometheus`, `promtool` and Python 3.
test-monitoring:
	cargo build --locked
	python3 examples/monitoring/check.py $(or $(CARGO_TARGET_DIR),target)/debug/wring

lint:
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings

E2E := target/e2e
# The clients run with loopback and no other network. A user who is not root needs a user namespace for that.
OFFLINE := unshare --net $(if $(filter 0,$(shell id -u)),,--map-root-user)

# Drives real agents and SDKs against a scripted provider. Needs Linux, Node.js 20 and Python 3.11.
e2e: $(E2E)/clients/installed $(E2E)/python/installed
	cargo build --locked
	$(OFFLINE) $(E2E)/python/bin/python -B tests/e2e/run.py $(or $(CARGO_TARGET_DIR),target)/debug/wring $(E2E)/clients $(ONLY)

e2e-lint: $(E2E)/python/installed
	$(E2E)/python/bin/ruff check --no-cache tests/e2e
	$(E2E)/python/bin/ruff format --no-cache --check tests/e2e
	$(E2E)/python/bin/mypy --strict --cache-dir $(E2E)/mypy tests/e2e

$(E2E)/clients/installed: tests/e2e/package.json
	mkdir -p $(@D) && cp $< $(@D)
	npm install --prefix $(@D) --ignore-scripts --no-audit --no-fund
	touch $@

$(E2E)/python/installed: tests/e2e/requirements.txt
	python3 -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check --requirement $<
	touch $@
